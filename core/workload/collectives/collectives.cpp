#include "core/workload/collectives/collectives.h"

#include "core/workload/collectives/halving_doubling.h"
#include "core/workload/collectives/pat.h"
#include "core/workload/collectives/phases.h"

namespace stallscope {
namespace {

using RankLists = std::vector<std::vector<Rank>>;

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

/// For the algorithms that have only one.
Phase singlePhase(const CollectiveSpec& collective, const RankLayout& layout, const RankLists& groups,
                  std::vector<Group> byNode, const Tuning& tuning) {
    const Algorithm algorithm = tuning.choice.algorithm;
    if (algorithm == Algorithm::Sharp) {
        return sharpPhase(layout, std::move(byNode), collective.size, tuning);
    }
    if (algorithm != Algorithm::Ring) {
        return treePhase(layout, std::move(byNode), collective.size, tuning,
                         collective.kind == CollectiveKind::AllReduce);
    }
    switch (collective.kind) {
    case CollectiveKind::AllReduce:
        return ringPhase(layout, std::move(byNode), collective.size, tuning.channels, 2);
    case CollectiveKind::AllGather:
    case CollectiveKind::ReduceScatter:
        return ringPhase(layout, std::move(byNode), collective.size, tuning.channels, 1);
    case CollectiveKind::Broadcast:
        return chainPhase(layout, std::move(byNode), collective.size, tuning.channels);
    case CollectiveKind::AllToAll:
        return allToAllPhase(layout, std::move(byNode), collective.size);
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
                      const std::vector<Group>& groups, const ChannelLayout& channels) {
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
    schedule.add(ringPhase(layout, layout.groups(inside), collective.size, channels, 1));
    schedule.add(ringPhase(layout, layout.groups(between), partOf(collective.size, leaders), channels, 2));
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
                            const RankLists& groups, std::vector<Group> byNode, const Tuning& tuning) {
    const Algorithm algorithm = tuning.choice.algorithm;
    Schedule schedule;
    if (algorithm == Algorithm::Pat) {
        schedule = patSchedule(collective, layout, byNode, tuning);
    } else if (algorithm == Algorithm::HalvingDoubling) {
        schedule = halvingDoubling(collective, layout, groups);
    } else if (algorithm == Algorithm::Hierarchical) {
        schedule = hierarchical(collective, layout, byNode, tuning.channels);
    } else {
        schedule.add(singlePhase(collective, layout, groups, std::move(byNode), tuning));
    }
    for (Phase& phase : schedule.phases) {
        phase.library = algorithm == Algorithm::Pat ? phase.library : tuning.costs;
        phase.isRound = schedule.order.size() > 1 &&
                        (algorithm == Algorithm::Pat || algorithm == Algorithm::HalvingDoubling);
    }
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
