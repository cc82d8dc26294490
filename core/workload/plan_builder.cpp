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
    for (std::uint32_t& phase : schedule.order) {
        phase += static_cast<std::uint32_t>(plan_.phases.size());
    }
    std::ranges::move(schedule.phases, std::back_inserter(plan_.phases));
    return {std::move(label), std::move(schedule.order), size, factor};
}

std::uint32_t PlanBuilder::compute(Seconds time, Nodes after, double bubbleShare) {
    return add({.label = "compute", .after = std::move(after), .compute = time, .bubbleShare = bubbleShare});
}

std::uint32_t PlanBuilder::collective(const Prepared& prepared, Nodes after, std::uint32_t repeats,
                                      double bubbleShare) {
    const auto firstPhase = static_cast<std::uint32_t>(plan_.phaseOrder.size());
    plan_.phaseOrder.insert(plan_.phaseOrder.end(), prepared.phases.begin(), prepared.phases.end());
    return add({.kind = NodeKind::Collective,
                .label = prepared.label,
                .after = std::move(after),
                .firstPhase = firstPhase,
                .phaseCount = static_cast<std::uint32_t>(prepared.phases.size()),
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
