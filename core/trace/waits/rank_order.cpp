#include "core/trace/waits/find_waits.h"

#include <numeric>

namespace stallscope {
namespace {

/// The last connection into a node comes from its parent, except at the root of a reduction.
std::vector<std::uint32_t> parentsIn(const Phase& phase, const Channel& channel, Rank ranks) {
    const Group& group = phase.groups[channel.group];
    std::vector<std::uint32_t> nodeOf(ranks);
    for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
        for (const Rank rank : group.ranksOn(node)) {
            nodeOf[rank] = node;
        }
    }
    std::vector<std::uint32_t> parents(group.nodeCount(), noId);
    for (const Connection& connection :
         phase.connectionsOf(channel).subspan(phase.reduces ? channel.count / 2 : 0)) {
        parents[nodeOf[connection.to]] = nodeOf[connection.from];
    }
    return parents;
}

} // namespace

RankOrder orderOf(const Phase& phase, std::uint32_t connection, Rank ranks) {
    RankOrder order;
    if (phase.shape == PhaseShape::Exchange) {
        order.ranks.resize(ranks);
        std::iota(order.ranks.begin(), order.ranks.end(), 0);
        order.nodeStart = {0, ranks};
        return order;
    }
    const Channel& channel =
        phase.connections.empty() ? phase.channels.front() : channelOf(phase, connection);
    const Group& group = phase.groups[channel.group];
    order.ranks = group.ranks;
    order.nodeStart = group.nodeStart;
    order.groups = phase.groups.size();
    order.channels =
        static_cast<std::size_t>(std::ranges::count(phase.channels, channel.group, &Channel::group));
    if (phase.shape == PhaseShape::Ring) {
        order.pattern = RankPattern::Ring;
    } else if (phase.shape == PhaseShape::Tree && !phase.inSwitches.fabric && group.nodeCount() > 1) {
        order.pattern = RankPattern::Tree;
        order.parents = parentsIn(phase, channel, ranks);
    }
    return order;
}

} // namespace stallscope
