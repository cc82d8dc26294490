#include "app/cli/commands.h"

namespace stallscope::cli {

ExitStatus timeline(const TimelineOptions& /*options*/) {
    return ExitStatus::Failure;
}

} // namespace stallscope::cli
