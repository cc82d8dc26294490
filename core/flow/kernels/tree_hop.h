#pragma once

#include "core/flow/rates/phase_timing.h"
#include "core/workload/plan.h"

namespace stallscope {

struct MessageDelay {
    std::uint32_t message = 0;
    float time = 0;
};

/// One connection of a tree or chain. With A[j] the time at which node `from` has message j from all that
/// feed it, the connection has sent that message at
///     F[j] = max(F[j−1] + stay, A[j] + fill) + d[j],
/// where d is the recovery delay. Times are seconds.
struct TreeHop {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    /// For one message: while the tree fills, and beside the phase's other traffic.
    float fill = 0;
    float stay = 0;
    float latency = 0;
    /// In any order, which may be changed.
    std::span<MessageDelay> delays;
};

/// Passing a message to or from all of a node's ranks.
inline float localTime(const Phase& phase, const Group& group, std::uint32_t node,
                       const ConnectionTiming& scaleUp) {
    const std::size_t chain = group.ranksOn(node).size() - 1;
    return static_cast<float>(phase.inSwitches.scaleUp ? std::min<std::size_t>(chain, 1) : chain) *
           (scaleUp.solo + scaleUp.latency);
}

/// The times of a connection out of node `from`.
inline TreeHop treeHopOf(const Phase& phase, const Channel& channel, const PhaseTiming& timing,
                         std::uint32_t index, std::uint32_t from) {
    const Connection& connection = phase.connections[index];
    const ConnectionTiming& own = timing.connections[index];
    const bool passesNode = !phase.reduces && connection.from != connection.exit;
    return {.from = from,
            // While a tree fills, traffic up and down it does not yet meet.
            .fill = std::clamp(own.send / 2, own.solo, 1.5F * own.solo),
            .stay = own.send,
            .latency =
                own.latency +
                (passesNode ? localTime(phase, phase.groups[channel.group], from, timing.scaleUp) : 0)};
}

} // namespace stallscope
