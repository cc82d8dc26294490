#pragma once

#include "core/flow/ring_view.h"

#include <vector>

namespace stallscope {

/// Finds a ring's longest path among its losses alone, so the cost grows with their square and only
/// linearly with the ring.
///
/// Between two cells the longest path without loss is known: it takes every hop between them once, and
/// spends the other phases on the slowest of those hops. That part is exact. Paths may start and end only at
/// landmarks, which are the losses, and the slowest hop and latest starter of each stretch of the ring.
class RingChain {
public:
    static constexpr std::uint32_t stretches = 24;

    /// Call before `finish`.
    void prepare(const RingView& ring);
    /// When the last message arrives, for nodes that are ready at `nodeReady`.
    double finish(std::span<const double> nodeReady, std::span<const RingDelay> delays);

private:
    /// A cell of the lattice, on the last hop of a node.
    struct Point {
        std::uint32_t node = 0;
        std::int64_t phase = 0;
        double delay = 0;
    };
    struct Landmark {
        std::int64_t hop = 0;
        std::int64_t phase = 0;
        /// The slowest hop after the previous landmark, up to this one.
        double slowestSince = 0;
        double send = 0;
        /// The cell's finish time, less the time to get there from hop 0 by moves alone.
        double lead = 0;
    };

    void placeLandmarks(std::span<const double> nodeReady, std::span<const RingDelay> delays);
    double longestInto(std::size_t index) const;
    double movesUpTo(std::int64_t hop) const;

    const RingView* ring_ = nullptr;
    /// By node: from hop 0 starting to that node's last hop finishing, one phase for each hop.
    std::vector<double> moves_;
    double lapTime_ = 0;
    std::vector<Point> points_;
    std::vector<Landmark> landmarks_;
    std::vector<std::uint32_t> byPhase_;
};

} // namespace stallscope
