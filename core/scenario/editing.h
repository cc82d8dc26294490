#pragma once

#include "core/scenario/parameters/parameter.h"

#include <span>
#include <string>

namespace stallscope {

/// The scenario with one setting changed. A new GPU count scales the jobs with it, reversibly (jobs.h), a
/// fault whose new kind cannot hit its place becomes random, and a generated topology replaces a custom
/// fabric. Throws InputError for a value that is not allowed.
Scenario withSetting(Scenario scenario, const Setting& setting, const Value& value);

/// Applies `KEY=VALUE` texts in order, as `--set` does. An index one past a list's end adds an element.
Scenario withOverrides(Scenario scenario, std::span<const std::string> assignments);

/// Checks the rules that span several parameters. Throws InputError.
void validate(const Scenario& scenario);

} // namespace stallscope
