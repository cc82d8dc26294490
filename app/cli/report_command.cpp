#include "app/cli/commands.h"

namespace stallscope::cli {

ExitStatus report(const ReportOptions& /*options*/) {
    return ExitStatus::Failure;
}

} // namespace stallscope::cli
