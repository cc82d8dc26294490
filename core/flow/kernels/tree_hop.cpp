#include "core/flow/kernels/tree_hop.h"

namespace stallscope {

TreeVertices::TreeVertices(const Phase& phase, const Channel& channel,
                           std::span<const std::uint32_t> nodeOfRank)
    : phase_(phase), group_(phase.groups[channel.group]), nodeOfRank_(nodeOfRank),
      switches_(group_.nodeCount()), endsInSwitches_(phase.inSwitches.fabric && channel.count > 0) {
    if (phase.reduces && !endsInSwitches_ && channel.count > 0) {
        firstDown_ = channel.first + channel.count / 2;
        root_ = nodeOfRank[phase.connections[firstDown_].from];
    }
}

TreeHop TreeVertices::hopOf(std::uint32_t index, const PhaseTiming& timing) const {
    const Connection& connection = phase_.connections[index];
    const ConnectionTiming& own = timing.connections[index];
    const std::uint32_t from = nodeOfRank_[connection.from];
    const std::uint32_t to = nodeOfRank_[connection.to];
    const bool goesDown = index >= firstDown_;
    const bool passesNode = !phase_.reduces && connection.from != connection.exit;
    return {.from = goesDown ? resultVertex(from) : from,
            .to = goesDown || endsInSwitches_ ? resultVertex(to) : to,
            // While a tree fills, traffic up and down it does not yet meet.
            .fill = std::clamp(own.send / 2, own.solo, 1.5F * own.solo),
            .stay = own.send,
            .latency = own.latency + (passesNode ? localTime(phase_, group_, from, timing.scaleUp) : 0)};
}

} // namespace stallscope
