#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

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

/// Of items sorted by a member, those in which it is `key`. As std::ranges::equal_range, whose subrange
/// clang 14 cannot compile.
template <typename Items, typename Key, typename Member>
auto itemsWith(const Items& items, Member member, const Key& key) {
    return std::span(std::ranges::lower_bound(items, key, {}, member),
                     std::ranges::upper_bound(items, key, {}, member));
}

template <typename Item>
void sortUnique(std::vector<Item>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

/// For each of `count` items, the number of its connected part. Parts are numbered by their first items.
std::vector<std::uint32_t> connectedParts(std::size_t count,
                                          std::span<const std::pair<std::uint32_t, std::uint32_t>> joins);

} // namespace stallscope
