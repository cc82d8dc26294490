#include "core/workload/collectives/phases.h"

#include <algorithm>

namespace stallscope {
namespace {

/// The places in a node of one rank for each NIC.
std::vector<std::uint32_t> nicOwners(const RankLayout& layout, std::span<const Rank> ranks) {
    std::vector<std::uint32_t> places(ranks.size());
    for (std::uint32_t place = 0; place < places.size(); ++place) {
        places[place] = place;
    }
    const auto nic = [&](std::uint32_t place) { return layout.nicOf(ranks[place]); };
    std::ranges::sort(places, {}, [&](std::uint32_t place) { return std::pair(nic(place), place); });
    const auto sameNic = [&](std::uint32_t left, std::uint32_t right) { return nic(left) == nic(right); };
    places.erase(std::unique(places.begin(), places.end(), sameNic), places.end());
    return places;
}

} // namespace

std::vector<std::vector<std::uint32_t>> channelEntries(const RankLayout& layout, const Group& group,
                                                       std::uint32_t most) {
    std::vector<std::vector<std::uint32_t>> entries;
    std::vector<std::uint32_t> nodesWithNic(layout.nicCount());
    std::size_t rings = group.nodeCount() == 1 ? 1 : most;
    for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
        entries.push_back(nicOwners(layout, group.ranksOn(node)));
        rings = std::min(rings, entries.back().size());
        for (const std::uint32_t place : entries.back()) {
            ++nodesWithNic[layout.nicOf(group.ranksOn(node)[place])];
        }
    }
    for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
        // The NICs that most nodes have come first.
        std::ranges::sort(entries[node], {}, [&](std::uint32_t place) {
            const std::uint32_t nic = layout.nicOf(group.ranksOn(node)[place]);
            return std::pair(group.nodeCount() - nodesWithNic[nic], nic);
        });
        entries[node].resize(rings);
    }
    return entries;
}

Connection channelHop(const RankLayout& layout, Rank from, Rank head, Rank to, std::uint32_t channelOnNic) {
    const bool leavesByHead = layout.railOf(head) == layout.railOf(to) || !layout.relays();
    Connection hop = leavesByHead ? Connection{from, to, head, to} : layout.connect(from, to);
    hop.channelOnNic = channelOnNic;
    return hop;
}

Phase ringPhase(const RankLayout& layout, std::vector<Group> groups, Bytes size,
                const ChannelLayout& channels, std::uint32_t laps) {
    std::erase_if(groups, [](const Group& group) { return group.size() < 2; });
    Phase phase{.shape = PhaseShape::Ring, .groups = std::move(groups)};
    for (std::uint32_t index = 0; index < phase.groups.size(); ++index) {
        const Group& group = phase.groups[index];
        const std::uint32_t nodes = group.nodeCount();
        const auto entries = channelEntries(layout, group, channels.nics);
        const auto nics = static_cast<std::uint32_t>(entries.front().size());
        const std::int64_t rings = nodes == 1 ? 1 : nics * channels.perNic;
        const Bytes message = partOf(size, group.size() * rings);
        for (std::uint32_t ring = 0; ring < rings; ++ring) {
            phase.channels.push_back({index, static_cast<std::uint32_t>(phase.connections.size()), nodes,
                                      message, laps * (group.size() - 1)});
            for (std::uint32_t node = 0; node < nodes; ++node) {
                const std::span<const Rank> local = group.ranksOn(node);
                const std::uint32_t place = entries[node][ring % nics];
                const Rank last = local[(place + local.size() - 1) % local.size()];
                const std::uint32_t next = (node + 1) % nodes;
                const Rank to = group.ranksOn(next)[entries[next][ring % nics]];
                phase.connections.push_back(nodes == 1
                                                ? Connection{last, to}
                                                : channelHop(layout, last, local[place], to, ring / nics));
            }
        }
        // Every ring crosses every port once, the relay to its NIC included.
        if (group.size() > nodes) {
            phase.busiestScaleUpPort = std::max(phase.busiestScaleUpPort, Bytes{message.count * rings});
        }
    }
    return phase;
}

} // namespace stallscope
