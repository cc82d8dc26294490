#pragma once

#include "core/scenario/parameter.h"

#include <vector>

/// The parts of `parameters()`, one for each part of a scenario.
namespace stallscope {

std::vector<Parameter> generalParameters();
std::vector<Parameter> fabricParameters();
std::vector<Parameter> transportParameters();
std::vector<Parameter> jobParameters();

} // namespace stallscope
