#include "core/workload/collectives/collectives.h"

#include "core/workload/collectives/halving_doubling.h"
#include "core/workload/collectives/phases.h"

namespace stallscope {
namespace {

using RankLists = std::vector<std::vector<Rank>>;

std::vector<Group> byNode(const RankLayout& layout, const RankLists& groups) {
    std::vector<Group> ordered;
    for (const std::vector<Rank>& ranks : groups) {
        ordered.push_back(layout.group(ranks));
    }
    return ordered;
}

Phase directPhase(const CollectiveSpec& collective, const RankLayout& layout, const RankLists& groups) {
    ExchangeBuilder exchange(layout);
    for (const std::vector<Rank>& ranks : groups) {
        const std::int64_t count = std::ssize(ranks);
        for (std::int64_t at = 0; at < count; ++at) {
            const std::int64_t shifted = (at + count + collective.distance % count) % count;
            exchange.send(ranks[at], ranks[collective.kind == CollectiveKind::Shift ? shifted : 0],
                          collective.size);
        }
    }
    return exchange.finish();
}

/// Along the rings, or for a kind that has no algorithm, straight from rank to rank.
Phase usualPhase(const CollectiveSpec& collective, const RankLayout& layout, const RankLists& groups,
                 Bytes chunk) {
    switch (collective.kind) {
    case CollectiveKind::AllReduce:
        return ringPhase(layout, byNode(layout, groups), collective.size, 2);
    case CollectiveKind::AllGather:
    case CollectiveKind::ReduceScatter:
        return ringPhase(layout, byNode(layout, groups), collective.size, 1);
    case CollectiveKind::Broadcast:
        return chainPhase(layout, byNode(layout, groups), collective.size, chunk);
    case CollectiveKind::AllToAll:
        return allToAllPhase(layout, byNode(layout, groups), collective.size);
    case CollectiveKind::Shift:
    case CollectiveKind::Incast:
        break;
    }
    return directPhase(collective, layout, groups);
}

/// Each node has as many leaders as the smallest node has ranks. The others hand their data to a leader.
/// Leaders reduce-scatter inside their node, then each ring of like leaders all-reduces one slice between
/// nodes, and the leaders gather the slices again.
Schedule hierarchical(const CollectiveSpec& collective, const RankLayout& layout,
                      const std::vector<Group>& groups) {
    std::uint32_t leaders = noId;
    for (const Group& group : groups) {
        for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
            leaders = std::min(leaders, static_cast<std::uint32_t>(group.ranksOn(node).size()));
        }
    }

    ExchangeBuilder handIn(layout);
    ExchangeBuilder handBack(layout);
    RankLists inside;
    RankLists between;
    for (const Group& group : groups) {
        between.resize(between.size() + leaders);
        for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
            const std::span<const Rank> local = group.ranksOn(node);
            inside.emplace_back(local.begin(), local.begin() + leaders);
            for (std::uint32_t at = 0; at < local.size(); ++at) {
                if (at < leaders) {
                    between[between.size() - leaders + at].push_back(local[at]);
                    continue;
                }
                const Rank leader = inside.back()[at % inside.back().size()];
                handIn.send(local[at], leader, collective.size);
                handBack.send(leader, local[at], collective.size);
            }
        }
    }

    Schedule schedule;
    schedule.add(handIn.finish());
    const std::size_t local = schedule.phases.size();
    schedule.add(ringPhase(layout, byNode(layout, inside), collective.size, 1));
    schedule.add(ringPhase(layout, byNode(layout, between), partOf(collective.size, leaders), 2));
    if (leaders > 1) {
        schedule.order.push_back(static_cast<std::uint32_t>(local));
    }
    schedule.add(handBack.finish());
    return schedule;
}

} // namespace

void Schedule::add(Phase phase) {
    if (!phase.channels.empty()) {
        order.push_back(static_cast<std::uint32_t>(phases.size()));
        phases.push_back(std::move(phase));
    }
}

RankLists stridedGroups(std::uint32_t ranks, std::uint32_t size, std::uint32_t stride) {
    RankLists groups;
    const std::uint64_t block = std::uint64_t{size} * stride;
    for (Rank rank = 0; rank < ranks; ++rank) {
        const std::size_t index = rank / block * stride + rank % stride;
        groups.resize(std::max(groups.size(), index + 1));
        groups[index].push_back(rank);
    }
    return groups;
}

Schedule scheduleCollective(const CollectiveSpec& collective, const RankLayout& layout,
                            const RankLists& groups, Bytes chunk) {
    const CollectiveKind kind = collective.kind;
    const Algorithm algorithm = canRun(collective.algorithm, kind) ? collective.algorithm : Algorithm::Ring;
    if (algorithm == Algorithm::HalvingDoubling) {
        return halvingDoubling(collective, layout, groups);
    }
    if (algorithm == Algorithm::Hierarchical) {
        return hierarchical(collective, layout, byNode(layout, groups));
    }
    Schedule schedule;
    schedule.add(algorithm == Algorithm::Tree ? treePhase(layout, byNode(layout, groups), collective.size,
                                                          chunk, kind == CollectiveKind::AllReduce)
                                              : usualPhase(collective, layout, groups, chunk));
    return schedule;
}

double busFactor(CollectiveKind kind, double ranks) {
    switch (kind) {
    case CollectiveKind::AllReduce:
        return 2 * (ranks - 1) / ranks;
    case CollectiveKind::AllGather:
    case CollectiveKind::ReduceScatter:
    case CollectiveKind::AllToAll:
        return (ranks - 1) / ranks;
    case CollectiveKind::Broadcast:
    case CollectiveKind::Shift:
        return 1;
    case CollectiveKind::Incast:
        return ranks - 1;
    }
    return 1;
}

} // namespace stallscope
