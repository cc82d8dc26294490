#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace stallscope {

/// For each of `count` items, the number of its connected part. Parts are numbered by their first items.
std::vector<std::uint32_t> connectedParts(std::size_t count,
                                          std::span<const std::pair<std::uint32_t, std::uint32_t>> joins);

} // namespace stallscope
