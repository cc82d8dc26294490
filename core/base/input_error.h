#pragma once

#include <stdexcept>
#include <string>

namespace stallscope {

/// Something the user can fix. `what()` reads "place: problem", where the place is a key, line or file.
class InputError : public std::runtime_error {
public:
    InputError(const std::string& place, const std::string& problem)
        : std::runtime_error(place.empty() ? problem : place + ": " + problem) {}
};

/// Runs `action`, and puts `place` before any InputError that it throws.
template <typename Action>
auto withErrorPlace(const std::string& place, Action action) {
    try {
        return action();
    } catch (const InputError& error) {
        throw InputError(place, error.what());
    }
}

} // namespace stallscope
