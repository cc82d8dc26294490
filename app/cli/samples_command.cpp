#include "app/cli/commands.h"

namespace stallscope::cli {

ExitStatus samples(const SamplesOptions& /*options*/) {
    return ExitStatus::Failure;
}

} // namespace stallscope::cli
