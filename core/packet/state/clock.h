#pragma once

#include "core/base/units.h"

#include <algorithm>
#include <cstdint>

namespace stallscope {

/// The packet engine's time: whole picoseconds, in which a byte at 1.6T takes five.
using Ticks = std::chrono::duration<std::int64_t, std::pico>;

constexpr Ticks never = Ticks::max();
/// 26 days. Three such spans still add up without overflow.
constexpr Ticks longestRun{std::int64_t{1} << 61U};

constexpr Ticks roundedTicks(double count) {
    const double bounded = std::min(count, static_cast<double>(longestRun.count()));
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative
    return Ticks{static_cast<std::int64_t>(bounded + 0.5)};
}
constexpr Ticks toTicks(Seconds time) {
    return roundedTicks(time.count() * 1e12);
}
constexpr double inSeconds(Ticks time) {
    return static_cast<double>(time.count()) * 1e-12;
}

} // namespace stallscope
