#include "core/workload/stages.h"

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

/// Adds a strand for each of `shapes` on each channel of a group. With `throughNodes`, data leaves a node
/// only after passing all its ranks.
void addStrands(Stage& stage, std::uint32_t index, const RankLayout& layout,
                const std::vector<std::vector<Edge>>& shapes, Bytes size, Bytes chunk, bool throughNodes) {
    const Group& group = stage.groups[index];
    const auto entries = channelEntries(layout, group);
    const std::size_t channels = entries.front().size();
    const auto strands = static_cast<std::int64_t>(channels * shapes.size());
    const Bytes part = partOf(size, strands);
    const std::int64_t messages = std::min<std::int64_t>(partOf(part, chunk.count).count, 1 << 30);
    const Bytes message = partOf(part, messages);

    for (std::size_t channel = 0; channel < channels; ++channel) {
        for (const std::vector<Edge>& edges : shapes) {
            stage.strands.push_back({index, static_cast<std::uint32_t>(stage.connections.size()),
                                     static_cast<std::uint32_t>(edges.size()), message,
                                     static_cast<std::uint32_t>(messages)});
            for (const Edge& edge : edges) {
                const std::span<const Rank> local = group.ranksOn(edge.from);
                const std::uint32_t place = entries[edge.from][channel];
                const Rank from = local[throughNodes ? (place + local.size() - 1) % local.size() : place];
                stage.connections.push_back(channelHop(layout, from, local[place],
                                                       group.ranksOn(edge.to)[entries[edge.to][channel]]));
            }
        }
    }
    if (group.size() > group.nodeCount()) {
        // A reduction crosses a port twice, but once where the port ends a chain, as each does on two
        // channels.
        const std::size_t ends =
            std::min<std::size_t>(channels, 2) - (channels == 1 && group.ranksOn(0).size() > 2 ? 1 : 0);
        const std::int64_t crossings =
            stage.reduces ? 2 * strands - static_cast<std::int64_t>(ends * shapes.size()) : strands;
        stage.busiestScaleUpPort = std::max(stage.busiestScaleUpPort, Bytes{message.count * crossings});
    }
}

Stage emptyPipeline(std::vector<Group> groups, bool reduces) {
    std::erase_if(groups, [](const Group& group) { return group.size() < 2; });
    return {.shape = StageShape::Pipeline, .groups = std::move(groups), .reduces = reduces};
}

} // namespace

Stage treeStage(const RankLayout& layout, std::vector<Group> groups, Bytes size, Bytes chunk, bool reduces) {
    Stage stage = emptyPipeline(std::move(groups), reduces);
    for (std::uint32_t index = 0; index < stage.groups.size(); ++index) {
        const std::uint32_t nodes = stage.groups[index].nodeCount();
        addStrands(stage, index, layout, {treeEdges(nodes, false, reduces), treeEdges(nodes, true, reduces)},
                   size, chunk, false);
    }
    return stage;
}

Stage chainStage(const RankLayout& layout, std::vector<Group> groups, Bytes size, Bytes chunk) {
    Stage stage = emptyPipeline(std::move(groups), false);
    for (std::uint32_t index = 0; index < stage.groups.size(); ++index) {
        addStrands(stage, index, layout, {chainEdges(stage.groups[index].nodeCount())}, size, chunk, true);
    }
    return stage;
}

} // namespace stallscope
