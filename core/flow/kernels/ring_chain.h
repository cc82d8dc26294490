#pragma once

#include "core/flow/kernels/ring_view.h"

#include <utility>
#include <vector>

namespace stallscope {

/// A stretch of a ring's longest path. Hops count on through laps.
struct RingLeg {
    enum class Kind {
        /// With the data, one hop in each round.
        Travel,
        /// On one hop, message after message.
        Stay,
        Loss,
    };

    Kind kind = Kind::Travel;
    std::int64_t from = 0;
    std::int64_t to = 0;
    double duration = 0;
};

/// Finds a ring's longest path among its losses alone, so the cost grows with their square and only
/// linearly with the ring.
///
/// Between two cells the longest path without loss is known: it takes every hop between them once, and
/// spends the other rounds on the slowest of those hops. That part is exact. Paths may start and end only at
/// landmarks, which are the losses, and the slowest hop and latest starter of each stretch of the ring.
class RingChain {
public:
    static constexpr std::uint32_t stretches = 24;

    /// Call before `finish`.
    void prepare(const RingView& ring);
    /// When the last message arrives, for nodes that are ready at `nodeReady`.
    double finish(std::span<const double> nodeReady, std::span<const RingDelay> delays);
    /// The path behind the last `finish`, in order. It starts when its first hop's node is ready.
    std::vector<RingLeg> longestPath(std::span<const double> nodeReady) const;

private:
    /// A cell of the lattice, on the last hop of a node.
    struct Point {
        std::uint32_t node = 0;
        std::int64_t round = 0;
        double delay = 0;
    };
    struct Landmark {
        std::int64_t hop = 0;
        std::int64_t round = 0;
        /// The slowest hop after the previous landmark, up to this one.
        double slowestSince = 0;
        double send = 0;
        /// The cell's finish time, less the time to get there from hop 0 by moves alone.
        double lead = 0;
    };

    void placeLandmarks(std::span<const double> nodeReady, std::span<const RingDelay> delays);
    /// When a landmark's message is sent if the path has stayed there from the start, and if it came by moves
    /// alone.
    std::pair<double, double> sentWithoutLandmarks(std::size_t index,
                                                   std::span<const double> nodeReady) const;
    /// When the ring finishes if the path stays at a landmark to the end, and if it moves on in every round.
    std::pair<double, double> finishAfter(std::size_t index) const;
    /// Calls `visit(from, spare, lead)` for each landmark before it, with the rounds that the path has to
    /// spare.
    template <typename Visit>
    void walkBack(std::size_t index, Visit visit) const;
    /// Appends, last first, the legs over `rounds` rounds that end on `hop`, of which `spare` are spent
    /// on one hop.
    void addLegs(std::int64_t hop, std::int64_t rounds, std::int64_t spare, std::vector<RingLeg>& legs) const;
    double movesUpTo(std::int64_t hop) const;

    const RingView* ring_ = nullptr;
    /// By node: from hop 0 starting to that node's last hop finishing, one round for each hop.
    std::vector<double> moves_;
    double lapTime_ = 0;
    std::vector<Point> points_;
    std::vector<Landmark> landmarks_;
    std::vector<std::uint32_t> byRound_;
};

} // namespace stallscope
