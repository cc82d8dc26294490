#pragma once

#include "core/scenario/scenario.h"

#include <vector>

namespace stallscope::ui {

/// The files of scenarios/, which are built into the program, in the order of their file names.
std::vector<Scenario> exampleScenarios();

} // namespace stallscope::ui
