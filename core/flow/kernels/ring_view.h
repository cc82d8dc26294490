#pragma once

#include "core/flow/rates/phase_timing.h"
#include "core/workload/plan.h"

#include <algorithm>

namespace stallscope {

/// One ring of a phase. Its hops are counted along the group's ranks; the last hop of node j is
/// `connections[j]`, and the others stay on NVLink.
///
/// With s a hop's send time, l its latency and d the recovery delay, hop r finishes sending round k at
///     F[r,k] = max(F[r,k−1], F[r−1,k−1] + l[r−1]) + s[r] + d[r,k],
/// so the ring takes as long as the longest path through that lattice. Times are seconds.
struct RingView {
    RingView(const Phase& phase, const PhaseTiming& timing, const Channel& channel)
        : group(&phase.groups[channel.group]),
          connections(std::span(phase.connections).subspan(channel.first, channel.count)),
          timings(std::span(timing.connections).subspan(channel.first, channel.count)),
          scaleUp(timing.scaleUp), rounds(channel.messages) {}

    const Group* group;
    std::span<const Connection> connections;
    std::span<const ConnectionTiming> timings;
    ConnectionTiming scaleUp;
    std::uint32_t rounds;

    std::uint32_t hops() const { return group->size(); }
    std::uint32_t nodes() const { return group->nodeCount(); }
    std::uint32_t hopOf(std::uint32_t node) const { return group->nodeStart[node + 1] - 1; }
    /// The hop may be counted through laps.
    std::uint32_t nodeOf(std::int64_t hop) const {
        const auto place = static_cast<std::uint32_t>(hop % hops());
        // Nodes mostly have as many ranks as the first.
        if (const std::uint32_t guess = place / group->nodeStart[1];
            guess < nodes() && group->nodeStart[guess] <= place && place < group->nodeStart[guess + 1]) {
            return guess;
        }
        return static_cast<std::uint32_t>(std::ranges::upper_bound(group->nodeStart, place) -
                                          group->nodeStart.begin() - 1);
    }
};

struct RingDelay {
    std::uint32_t node = 0;
    std::uint32_t round = 0;
    double delay = 0;
};

} // namespace stallscope
