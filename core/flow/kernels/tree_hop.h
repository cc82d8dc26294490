#pragma once

#include "core/flow/rates/phase_timing.h"
#include "core/workload/plan.h"

namespace stallscope {

/// One connection of a tree or chain, from one vertex to the next. With A[j] the time at which vertex `from`
/// has message j from all that feed it, and P[j] that at which vertex `to` has passed it on to all that it
/// feeds, the connection has sent the message at
///     F[j] = max(F[j−1] + stay, A[j] + fill, P[j − treeSlots] + stay − latency) + d[j],
/// where d is the recovery delay. Times are seconds.
struct TreeHop {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    /// For one message: while the tree fills, and beside the phase's other traffic.
    float fill = 0;
    float stay = 0;
    float latency = 0;
};

/// Numbers the vertices of a channel. The first are the group's nodes, and the next is the fabric's switches.
/// In a reduction, every node but the root has a second vertex for the way down, with slots of its own.
class TreeVertices {
public:
    /// `nodeOfRank` must outlive it.
    TreeVertices(const Phase& phase, const Channel& channel, std::span<const std::uint32_t> nodeOfRank);

    std::uint32_t count() const { return switches_ + 1 + (root_ == noId ? 0 : switches_); }
    std::uint32_t switches() const { return switches_; }
    std::uint32_t nodeOf(std::uint32_t vertex) const {
        return vertex > switches_ ? vertex - switches_ - 1 : vertex;
    }
    /// The vertex from which a node's ranks get the result.
    std::uint32_t resultVertex(std::uint32_t node) const {
        if (endsInSwitches_) {
            return switches_;
        }
        return root_ == noId || node == root_ ? node : switches_ + 1 + node;
    }
    /// `index` is one of the channel's connections.
    TreeHop hopOf(std::uint32_t index, const PhaseTiming& timing) const;

private:
    const Phase& phase_;
    const Group& group_;
    std::span<const std::uint32_t> nodeOfRank_;
    std::uint32_t switches_;
    bool endsInSwitches_;
    /// Of a reduction's tree.
    std::uint32_t root_ = noId;
    std::uint32_t firstDown_ = noId;
};

/// Passing a message to or from all of a node's ranks.
inline float localTime(const Phase& phase, const Group& group, std::uint32_t node,
                       const ConnectionTiming& scaleUp) {
    const std::size_t chain = group.ranksOn(node).size() - 1;
    return static_cast<float>(phase.inSwitches.scaleUp ? std::min<std::size_t>(chain, 1) : chain) *
           (scaleUp.solo + scaleUp.latency);
}

} // namespace stallscope
