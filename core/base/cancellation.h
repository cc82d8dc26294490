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

} // namespace stallscope
