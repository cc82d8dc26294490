#include "app/cli/commands.h"

namespace stallscope::cli {

ExitStatus diagnose(const DiagnoseOptions& /*options*/) {
    return ExitStatus::Failure;
}

} // namespace stallscope::cli
