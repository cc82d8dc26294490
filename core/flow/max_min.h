#pragma once

#include "core/fabric/network.h"

#include <limits>
#include <span>
#include <vector>

namespace stallscope {

struct Demand {
    /// At rate x it takes x × fraction of each channel. A channel may be listed more than once.
    std::span<const Share> shares;
    double weight = 1;
    double maxRate = std::numeric_limits<double>::infinity();
    int priority = 0;
};

/// Weighted max-min fair rates. Higher priorities are served first, and the rest share what is left.
///
/// Within a priority, rate = weight × level, and a demand's level stops rising when one of its channels is
/// full. A channel's level is its free capacity over the weight that still rises on it. Each round settles
/// every channel whose level is the lowest that any of its demands sees, which needs no heap.
class MaxMinSolver {
public:
    /// In bytes a second, by demand. Valid until the next call.
    std::span<const double> solve(std::span<const double> capacities, std::span<const Demand> demands);

private:
    struct Channel {
        double free = 0;
        double weight = 0;
        double level = 0;
        double lowestSeen = 0;
        std::uint32_t rising = 0;
    };

    void indexChannels(std::span<const double> capacities, std::span<const Demand> demands);
    void settleRound(std::span<const Demand> demands);

    std::vector<std::uint32_t> slotOfChannel_;
    std::vector<ChannelId> usedChannels_;
    std::vector<Channel> channels_;
    /// The slot of every share of every demand, and where each demand's slots start.
    std::vector<std::uint32_t> slots_;
    std::vector<std::size_t> firstSlot_;
    std::vector<std::uint32_t> rising_;
    std::vector<std::uint32_t> contested_;
    std::vector<double> rates_;
};

} // namespace stallscope
