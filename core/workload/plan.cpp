#include "core/workload/plan.h"

#include <algorithm>

namespace stallscope {

double Stage::fabricMessages(const Strand& strand) const {
    if (shape != StageShape::AllToAll) {
        const std::span<const Connection> own = connectionsOf(strand);
        return static_cast<double>(std::ranges::count_if(own, &Connection::crossesFabric)) * strand.messages;
    }
    const Group& group = groups[strand.group];
    double pairs = 0;
    for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
        const auto local = static_cast<double>(group.ranksOn(node).size());
        pairs += local * (group.size() - local);
    }
    return pairs;
}

bool JobPlan::overlapsCollectives() const {
    // Without overlap, each collective comes after all that precede it in the list.
    std::vector<std::uint32_t> finishedBy(nodes.size());
    std::uint32_t collectives = 0;
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        for (const std::uint32_t earlier : nodes[at].after) {
            finishedBy[at] = std::max(finishedBy[at], finishedBy[earlier]);
        }
        if (nodes[at].passCount > 0 && finishedBy[at]++ != collectives++) {
            return true;
        }
    }
    return false;
}

std::vector<double> JobPlan::playsPerStep() const {
    std::vector<double> plays(stages.size());
    for (const PlanNode& node : nodes) {
        for (const std::uint32_t stage : stagesOf(node)) {
            plays[stage] += node.repeats;
        }
    }
    return plays;
}

Seconds JobPlan::computePerStep() const {
    Seconds total{};
    for (const PlanNode& node : nodes) {
        total += node.compute;
    }
    return total;
}

} // namespace stallscope
