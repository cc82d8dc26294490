#include "core/workload/collectives/phases.h"

#include <bit>

namespace stallscope {
namespace {

/// From one node of a group to another.
struct Edge {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
};

/// Hangs the places from `first` to before `end` under `parent`, parents first. The place with the most
/// trailing zeros is the top of each part, so all odd places are leaves.
void hangSubtree(std::uint32_t parent, std::uint32_t first, std::uint32_t end, std::vector<Edge>& edges) {
    if (first >= end) {
        return;
    }
    const std::uint32_t top = (end - 1) & ~(std::bit_floor((first - 1) ^ (end - 1)) - 1);
    edges.push_back({parent, top});
    hangSubtree(top, first, top, edges);
    hangSubtree(top, top + 1, end, edges);
}

/// One tree of the pair, from its root down. The second has its inner nodes where the first has leaves, so
/// no node sends more than twice the buffer (Sanders, Speck and Träff's two-tree algorithm).
struct Tree {
    Tree(std::uint32_t first, std::uint32_t count, bool isSecond) {
        const auto nodeAt = [&](std::uint32_t place) {
            const std::uint32_t moved = count % 2 == 0 ? count - 1 - place : (place + 1) % count;
            return first + (isSecond ? moved : place);
        };
        root = nodeAt(0);
        hangSubtree(0, 1, count, edges);
        for (Edge& edge : edges) {
            edge = {nodeAt(edge.from), nodeAt(edge.to)};
        }
    }

    std::uint32_t root = 0;
    std::vector<Edge> edges;
};

std::vector<Edge> treeEdges(std::uint32_t nodes, bool isSecond, bool reduces) {
    if (nodes == 1) {
        return {};
    }
    const Tree tree = reduces ? Tree(0, nodes, isSecond) : Tree(1, nodes - 1, isSecond);
    std::vector<Edge> edges;
    for (auto edge = tree.edges.rbegin(); reduces && edge != tree.edges.rend(); ++edge) {
        edges.push_back({edge->to, edge->from});
    }
    if (!reduces) {
        edges.push_back({0, tree.root});
    }
    edges.insert(edges.end(), tree.edges.begin(), tree.edges.end());
    return edges;
}

std::vector<Edge> chainEdges(std::uint32_t nodes) {
    std::vector<Edge> edges;
    for (std::uint32_t node = 1; node < nodes; ++node) {
        edges.push_back({node - 1, node});
    }
    return edges;
}

/// Of a group's channels, how many cross its busiest NVLink port, with each crossing counted.
std::int64_t scaleUpCrossings(const Phase& phase, const Group& group, std::size_t nics, std::size_t perNic) {
    const auto channels = static_cast<std::int64_t>(nics * perNic);
    if (!phase.reduces || phase.inSwitches.scaleUp) {
        return channels;
    }
    // A reduction crosses a port twice, but once where the port ends a chain, as each does for two NICs.
    const std::size_t ends =
        std::min<std::size_t>(nics, 2) - (nics == 1 && group.ranksOn(0).size() > 2 ? 1 : 0);
    return 2 * channels - static_cast<std::int64_t>(ends * perNic);
}

/// Adds channels of `shapes` in turn, and at least one of each, on each NIC of a group. With `throughNodes`,
/// data leaves a node only after passing all its ranks.
void addChannels(Phase& phase, std::uint32_t index, const RankLayout& layout,
                 const std::vector<std::vector<Edge>>& shapes, Bytes size, const ChannelLayout& wanted,
                 bool throughNodes) {
    const Group& group = phase.groups[index];
    const auto entries = channelEntries(layout, group, wanted.nics);
    const std::size_t nics = entries.front().size();
    const std::size_t perNic =
        shapes.size() *
        (group.nodeCount() == 1 ? 1 : divideRoundingUp<std::size_t>(wanted.perNic, shapes.size()));
    const Bytes part = partOf(size, static_cast<std::int64_t>(nics * perNic));
    const std::int64_t messages = std::min<std::int64_t>(partOf(part, wanted.chunk.count).count, 1 << 30);
    const Bytes message = partOf(part, messages);
    if (phase.connections.empty()) {
        phase.connections.reserve(phase.groups.size() * nics * perNic * shapes.front().size());
    }
    for (std::uint32_t nic = 0; nic < nics; ++nic) {
        for (std::uint32_t channel = 0; channel < perNic; ++channel) {
            const std::vector<Edge>& edges = shapes[channel % shapes.size()];
            phase.channels.push_back({index, static_cast<std::uint32_t>(phase.connections.size()),
                                      static_cast<std::uint32_t>(edges.size()), message,
                                      static_cast<std::uint32_t>(messages), nic});
            for (const Edge& edge : edges) {
                const std::span<const Rank> local = group.ranksOn(edge.from);
                const std::uint32_t place = entries[edge.from][nic];
                const Rank from = local[throughNodes ? (place + local.size() - 1) % local.size() : place];
                phase.connections.push_back(channelHop(layout, from, local[place],
                                                       group.ranksOn(edge.to)[entries[edge.to][nic]],
                                                       channel % wanted.perNic));
            }
        }
    }
    if (group.size() > group.nodeCount()) {
        phase.busiestScaleUpPort = std::max(
            phase.busiestScaleUpPort, Bytes{message.count * scaleUpCrossings(phase, group, nics, perNic)});
    }
}

Phase emptyTree(std::vector<Group> groups, bool reduces) {
    std::erase_if(groups, [](const Group& group) { return group.size() < 2; });
    return {.shape = PhaseShape::Tree, .groups = std::move(groups), .reduces = reduces};
}

} // namespace

Phase treePhase(const RankLayout& layout, std::vector<Group> groups, Bytes size, const Tuning& tuning,
                bool reduces) {
    Phase phase = emptyTree(std::move(groups), reduces);
    phase.inSwitches.scaleUp = tuning.usesNvls;
    for (std::uint32_t index = 0; index < phase.groups.size(); ++index) {
        const std::uint32_t nodes = phase.groups[index].nodeCount();
        addChannels(phase, index, layout, {treeEdges(nodes, false, reduces), treeEdges(nodes, true, reduces)},
                    size, tuning.channels, false);
    }
    return phase;
}

Phase sharpPhase(const RankLayout& layout, std::vector<Group> groups, Bytes size, const Tuning& tuning) {
    Phase phase = emptyTree(std::move(groups), true);
    phase.inSwitches = {.scaleUp = tuning.usesNvls, .fabric = true};
    for (std::uint32_t index = 0; index < phase.groups.size(); ++index) {
        const std::uint32_t nodes = phase.groups[index].nodeCount();
        std::vector<Edge> edges = chainEdges(nodes);
        if (nodes > 1) {
            edges.push_back({nodes - 1, 0});
        }
        addChannels(phase, index, layout, {edges}, size, tuning.channels, false);
    }
    return phase;
}

Phase chainPhase(const RankLayout& layout, std::vector<Group> groups, Bytes size,
                 const ChannelLayout& channels) {
    Phase phase = emptyTree(std::move(groups), false);
    for (std::uint32_t index = 0; index < phase.groups.size(); ++index) {
        addChannels(phase, index, layout, {chainEdges(phase.groups[index].nodeCount())}, size, channels,
                    true);
    }
    return phase;
}

} // namespace stallscope
