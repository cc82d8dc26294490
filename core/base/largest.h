#pragma once

#include <algorithm>
#include <array>
#include <span>

namespace stallscope {

/// As `std::ranges::max`, but several times as fast, since its comparisons do not wait for each other.
inline double largestOf(std::span<const double> values) {
    constexpr std::size_t lanes = 8;
    std::array<double, lanes> largest{};
    largest.fill(values.front());
    for (; values.size() >= lanes; values = values.subspan(lanes)) {
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            largest[lane] = std::max(largest[lane], values[lane]);
        }
    }
    for (const double value : values) {
        largest[0] = std::max(largest[0], value);
    }
    return std::ranges::max(largest);
}

} // namespace stallscope
