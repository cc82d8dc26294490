#include "core/workload/plan_builder.h"

namespace stallscope {

PlanBuilder::Prepared PlanBuilder::prepare(std::string label, const CollectiveSpec& collective,
                                           const std::vector<std::vector<Rank>>& groups) {
    // What the library wastes is sent too, so it loads the links and can be lost.
    CollectiveSpec sent = collective;
    sent.size = efficiency_.bytesSentFor(collective.size);
    return prepare(std::move(label), scheduleCollective(sent, layout_, groups, chunk_), collective.size,
                   busFactor(collective.kind, static_cast<double>(groups.front().size())));
}

PlanBuilder::Prepared PlanBuilder::prepare(std::string label, Schedule schedule, Bytes size, double factor) {
    for (std::uint32_t& stage : schedule.order) {
        stage += static_cast<std::uint32_t>(plan_.stages.size());
    }
    std::ranges::move(schedule.stages, std::back_inserter(plan_.stages));
    return {std::move(label), std::move(schedule.order), size, factor};
}

std::uint32_t PlanBuilder::compute(Seconds time, Nodes after, double bubbleShare) {
    return add({.label = "compute", .after = std::move(after), .compute = time, .bubbleShare = bubbleShare});
}

std::uint32_t PlanBuilder::collective(const Prepared& prepared, Nodes after, std::uint32_t repeats,
                                      double bubbleShare) {
    const auto firstPass = static_cast<std::uint32_t>(plan_.passes.size());
    plan_.passes.insert(plan_.passes.end(), prepared.stages.begin(), prepared.stages.end());
    return add({.kind = NodeKind::Collective,
                .label = prepared.label,
                .after = std::move(after),
                .firstPass = firstPass,
                .passCount = static_cast<std::uint32_t>(prepared.stages.size()),
                .repeats = repeats,
                .size = prepared.size,
                .busFactor = prepared.busFactor,
                .bubbleShare = bubbleShare});
}

std::uint32_t PlanBuilder::bubble(Nodes after) {
    return add({.kind = NodeKind::Bubble, .label = "pipeline bubble", .after = std::move(after)});
}

std::uint32_t PlanBuilder::add(PlanNode node) {
    plan_.nodes.push_back(std::move(node));
    return static_cast<std::uint32_t>(plan_.nodes.size()) - 1;
}

} // namespace stallscope
