#pragma once

#include <cstdint>
#include <limits>

namespace stallscope {

/// A GPU of the fabric, counted from 0. It is also that GPU's VertexId.
using GpuId = std::uint32_t;
/// A GPU's place in its job, counted from 0.
using Rank = std::uint32_t;
/// A GPU or a switch.
using VertexId = std::uint32_t;
/// One cable. Two vertices may be joined by several.
using LinkId = std::uint32_t;
/// One direction of a cable, or a pool of them that routing treats as one.
using PortId = std::uint32_t;

constexpr std::uint32_t noId = std::numeric_limits<std::uint32_t>::max();

/// Up leads from a link's lower end to its upper end.
enum class Direction : std::uint8_t { Up, Down };

constexpr PortId portOf(LinkId link, Direction direction) {
    return 2 * link + (direction == Direction::Down ? 1 : 0);
}

constexpr LinkId linkOf(PortId port) {
    return port / 2;
}

constexpr PortId reverseOf(PortId port) {
    return port ^ 1U;
}
constexpr Direction directionOf(PortId port) {
    return port % 2 == 0 ? Direction::Up : Direction::Down;
}

} // namespace stallscope
