#pragma once

#include <string>
#include <string_view>

namespace stallscope {

bool isGzipped(std::string_view bytes);
/// Throws InputError for damaged data, and for more than `maxBytes`, which it finds out in little memory.
std::string gunzip(std::string_view bytes, std::size_t maxBytes);
/// Up to 64 KiB of the text. The bytes may be cut short.
std::string gunzipStart(std::string_view bytes);

} // namespace stallscope
