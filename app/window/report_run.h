#pragma once

#include "app/window/options.h"
#include "core/scenario/scenario.h"

namespace stallscope::window {

/// `--report`: writes the PDF without a window. Progress and warnings go to standard error. Throws InputError
/// for bad input, and std::runtime_error for any other failure, Ctrl-C included.
void writeReport(const Options& options);

/// The scenario of `--against`. Throws InputError.
Scenario loadScenarioA(const Options& options);

} // namespace stallscope::window
