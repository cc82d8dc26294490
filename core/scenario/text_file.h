#pragma once

#include "core/base/input_error.h"

#include <filesystem>
#include <iosfwd>
#include <string>

namespace stallscope {

/// Both throw InputError, which starts with the name, for what cannot be read or is over 16 MiB.
std::string readTextStream(std::istream& input, const std::string& sourceName);
/// `kind` is what the file should hold, such as "scenario".
std::string readTextFile(const std::filesystem::path& file, const std::string& kind);

/// Puts `sourceName` before any InputError of `parse`.
template <typename Parse>
auto parseNamed(const std::string& sourceName, const std::string& text, Parse parse) {
    try {
        return parse(text);
    } catch (const InputError& error) {
        throw InputError(sourceName, error.what());
    }
}

} // namespace stallscope
