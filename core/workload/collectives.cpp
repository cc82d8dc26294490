#include "core/workload/collectives.h"

#include "core/scenario/parameter.h"
#include "core/workload/stages.h"

#include <numeric>

namespace stallscope {
namespace {

Stage shiftStage(const RankLayout& layout, const CollectiveSpec& collective) {
    const std::int64_t count = layout.ranks();
    ExchangeBuilder exchange(layout);
    for (Rank rank = 0; rank < count; ++rank) {
        exchange.send(rank, static_cast<Rank>((rank + count + collective.distance % count) % count),
                      collective.size);
    }
    return exchange.finish();
}

Stage incastStage(const RankLayout& layout, const CollectiveSpec& collective) {
    ExchangeBuilder exchange(layout);
    for (Rank rank = 1; rank < layout.ranks(); ++rank) {
        exchange.send(rank, 0, collective.size);
    }
    return exchange.finish();
}

Stage stageOf(const RankLayout& layout, const CollectiveSpec& collective) {
    std::vector<Rank> everyone(layout.ranks());
    std::iota(everyone.begin(), everyone.end(), 0);
    switch (collective.kind) {
    case CollectiveKind::AllReduce:
        return ringStage(layout, {layout.group(everyone)}, collective.size, 2);
    case CollectiveKind::AllToAll:
        return allToAllStage(layout, {layout.group(everyone)}, collective.size);
    case CollectiveKind::Shift:
        return shiftStage(layout, collective);
    case CollectiveKind::Incast:
        return incastStage(layout, collective);
    }
    return {};
}

/// From nccl-tests' doc/PERFORMANCE.md. An incast's is what the receiver's link carries.
double busFactor(CollectiveKind kind, double ranks) {
    switch (kind) {
    case CollectiveKind::AllReduce:
        return 2 * (ranks - 1) / ranks;
    case CollectiveKind::AllToAll:
        return (ranks - 1) / ranks;
    case CollectiveKind::Shift:
        return 1;
    case CollectiveKind::Incast:
        return ranks - 1;
    }
    return 1;
}

} // namespace

JobPlan planJob(const JobSpec& job, const RankLayout& layout) {
    JobPlan plan{.ranks = layout.ranks(), .nodes = {{.label = "compute", .compute = job.compute}}};
    const std::vector<Choice>& kinds = findSetting("jobs.0.collectives.0.kind").parameter->choices;
    for (const CollectiveSpec& collective : job.collectives) {
        PlanNode node{.kind = NodeKind::Collective,
                      .label = std::string(kinds.at(static_cast<std::size_t>(collective.kind)).name),
                      .after = {static_cast<std::uint32_t>(plan.nodes.size()) - 1},
                      .firstStage = static_cast<std::uint32_t>(plan.stages.size()),
                      .size = collective.size,
                      .busFactor = busFactor(collective.kind, layout.ranks())};
        if (Stage stage = stageOf(layout, collective); !stage.strands.empty()) {
            plan.stages.push_back(std::move(stage));
            ++node.stageCount;
        }
        plan.nodes.push_back(std::move(node));
    }
    return plan;
}

} // namespace stallscope
