#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace stallscope {

/// Reads a typed number with one of the readers of number_text.h. Throws InputError, which starts with
/// `place` and ends in `advice`, for one that is unreadable or outside `allowed`.
double readWithin(std::optional<double> (*read)(std::string_view), std::string_view text,
                  std::pair<double, double> allowed, const std::string& place, const std::string& advice);

} // namespace stallscope
