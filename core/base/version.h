#pragma once

#include <string_view>

namespace stallscope {

/// "0.1.0"
std::string_view productVersion();

} // namespace stallscope
