#pragma once

#include "core/scenario/parameters/parameter.h"

#include <string>

namespace stallscope {

/// The parameter's label, with its job, collective or fault where the scenario has several: "Steps (job 2)"
std::string labelOf(const Setting& setting, const Scenario& scenario);

/// For reading only: a choice by its label, a count in groups, and a long list cut short.
std::string describeValue(const Parameter& parameter, const Value& value);

} // namespace stallscope
