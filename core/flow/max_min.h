#pragma once

#include "core/fabric/network.h"

#include <limits>
#include <span>
#include <stop_token>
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
    explicit MaxMinSolver(std::stop_token stop = {}) : stop_(std::move(stop)) {}

    /// In bytes a second, by demand. Valid until the next call. Throws Cancelled when stopped.
    std::span<const double> solve(std::span<const double> capacities, std::span<const Demand> demands);

private:
    /// One that is listed more than once. Any other is only a limit on its demand.
    struct SharedChannel {
        double free = 0;
        double weight = 0;
        double level = 0;
        std::uint32_t rising = 0;
        /// True when one of its demands is held lower elsewhere in this round.
        bool mayRise = false;
    };
    /// A demand that has not settled.
    struct Riser {
        /// What its own limit and its own channels allow, and from where on it counts as there.
        double ownLevel = 0;
        double settlesFrom = 0;
        /// The lowest on its path in this round.
        double level = 0;
        std::uint32_t demand = 0;
        /// Its part of `uses_`.
        std::uint32_t firstUse = 0;
        std::uint32_t useCount = 0;
    };

    void countUses(std::size_t channels, std::span<const Demand> demands);
    void admit(std::span<const double> capacities, std::span<const Demand> demands, int priority);
    std::span<const Share> usesOf(const Riser& riser) const {
        return std::span(uses_).subspan(riser.firstUse, riser.useCount);
    }
    void findLevels();
    void settleLowest(std::span<const Demand> demands);

    std::stop_token stop_;
    /// By channel: marks of this solve, which lie above those of all earlier ones and so need no clearing.
    /// `firstMark_` is for a channel that is listed once, the next for one that is listed again, and those
    /// after it for the places in `shared_`.
    std::vector<std::uint32_t> marks_;
    std::uint32_t firstMark_ = 0;
    /// In the order of their first use, which keeps a round's reading nearly sequential.
    std::vector<SharedChannel> shared_;
    /// Shares whose channel is a place in `shared_`.
    std::vector<Share> uses_;
    std::vector<Riser> risers_;
    std::vector<std::uint32_t> contested_;
    std::vector<double> rates_;
};

} // namespace stallscope
