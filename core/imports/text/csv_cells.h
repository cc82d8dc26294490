#pragma once

#include <optional>
#include <string>
#include <vector>

namespace stallscope {

/// Trimmed and unquoted, without empty ones at the end.
std::vector<std::string> cellsOf(std::string_view line, char separator);

/// With a decimal point or comma. Unset for what is no number. Throws InputError for one such as "1,234",
/// which may be grouped, unless the separator shows that commas are decimal.
std::optional<double> numberInCell(std::string_view cell, char separator);

} // namespace stallscope
