#pragma once

#include <exception>
#include <stop_token>

namespace stallscope {

/// Unwinds work whose result is no longer wanted.
struct Cancelled : std::exception {};

inline void throwIfStopped(const std::stop_token& stop) {
    if (stop.stop_requested()) {
        throw Cancelled{};
    }
}

/// For a loop whose turns take nanoseconds.
inline void pollStop(const std::stop_token& stop, std::size_t turn) {
    constexpr std::size_t turnsBetweenLooks = 4096;
    if (turn % turnsBetweenLooks == 0) {
        throwIfStopped(stop);
    }
}

} // namespace stallscope
