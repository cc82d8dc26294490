#pragma once

#include <string>
#include <string_view>

namespace stallscope {

/// Text as a CSV field (RFC 4180). What a spreadsheet would take for a formula gets a leading apostrophe, so
/// write numbers with `formatExact` instead.
std::string csvText(std::string_view text);

} // namespace stallscope
