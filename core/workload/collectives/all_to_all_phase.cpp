#include "core/base/random.h"
#include "core/workload/collectives/phases.h"

#include <algorithm>

namespace stallscope {
namespace {

/// How many pairs stand for all in transfer times and losses.
constexpr std::uint32_t sampledPairs = 256;

/// Messages through the busiest NVLink port of a group: those for the node itself, and those relayed.
std::int64_t busiestPortMessages(const RankLayout& layout, const Group& group,
                                 std::vector<std::int64_t>& received) {
    std::vector<std::int64_t> ranksOnRail(layout.railCount());
    for (const Rank rank : group.ranks) {
        ++ranksOnRail[layout.railOf(rank)];
    }
    std::int64_t most = 0;
    for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
        const std::span<const Rank> local = group.ranksOn(node);
        const auto neighbours = static_cast<std::int64_t>(local.size()) - 1;
        std::vector<std::int64_t> remoteOnRail = ranksOnRail;
        for (const Rank rank : local) {
            --remoteOnRail[layout.railOf(rank)];
        }
        for (const Rank rank : local) {
            std::int64_t sent = neighbours;
            received[rank] += neighbours;
            for (std::uint32_t rail = 0; layout.relays() && rail < remoteOnRail.size(); ++rail) {
                if (const Rank exit = layout.exitTowards(rank, rail); exit != rank) {
                    sent += remoteOnRail[rail];
                    received[exit] += remoteOnRail[rail];
                    most = std::max(most, received[exit]);
                }
            }
            most = std::max({most, sent, received[rank]});
        }
    }
    return most;
}

/// Senders evenly spaced, each with a receiver drawn from the other nodes.
void samplePairs(const RankLayout& layout, const Group& group, std::uint32_t count,
                 std::vector<Connection>& pairs) {
    for (std::uint32_t sample = 0; sample < count; ++sample) {
        const auto from = static_cast<std::uint32_t>(std::uint64_t{sample} * group.size() / count);
        const auto nodeEnd = std::ranges::upper_bound(group.nodeStart, from);
        const std::uint32_t remote = group.size() - (*nodeEnd - *(nodeEnd - 1));
        const std::uint32_t to = (*nodeEnd + RandomKey(pairs.size()).below(remote)) % group.size();
        pairs.push_back(layout.connect(group.ranks[from], group.ranks[to]));
    }
}

} // namespace

Phase allToAllPhase(const RankLayout& layout, std::vector<Group> groups, Bytes size) {
    std::erase_if(groups, [](const Group& group) { return group.size() < 2; });
    Phase phase{.shape = PhaseShape::AllToAll, .groups = std::move(groups)};
    const auto groupCount = static_cast<std::uint32_t>(phase.groups.size());
    std::vector<std::int64_t> received(layout.ranks());
    for (std::uint32_t index = 0; index < groupCount; ++index) {
        const Group& group = phase.groups[index];
        const std::uint32_t samples = group.nodeCount() > 1 ? divideRoundingUp(sampledPairs, groupCount) : 0;
        const Bytes message = partOf(size, group.size());
        phase.channels.push_back(
            {index, static_cast<std::uint32_t>(phase.connections.size()), samples, message});
        samplePairs(layout, group, samples, phase.connections);
        phase.busiestScaleUpPort = std::max(
            phase.busiestScaleUpPort, Bytes{message.count * busiestPortMessages(layout, group, received)});
    }
    return phase;
}

} // namespace stallscope
