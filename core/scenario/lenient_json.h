#pragma once

#include <string>

namespace stallscope {

/// Blanks out comments and trailing commas, keeping every line and column where it was.
/// Throws InputError where brackets nest deeper than any scenario does.
std::string toStrictJson(std::string text);

} // namespace stallscope
