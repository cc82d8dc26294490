#pragma once

#include <string>
#include <string_view>

namespace stallscope {

bool isGzipped(std::string_view bytes);
/// Throws InputError for damaged data, and for more than `mostBytes`, which it finds out in little memory.
std::string gunzip(std::string_view bytes, std::size_t mostBytes);

} // namespace stallscope
