#include "core/workload/plan.h"

#include <algorithm>

namespace stallscope {

double Stage::fabricMessages(const Strand& strand) const {
    if (shape != StageShape::AllToAll) {
        const auto own = std::span(connections).subspan(strand.first, strand.count);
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
        if (nodes[at].stageCount > 0 && finishedBy[at]++ != collectives++) {
            return true;
        }
    }
    return false;
}

Seconds JobPlan::computePerStep() const {
    Seconds total{};
    for (const PlanNode& node : nodes) {
        total += node.compute;
    }
    return total;
}

} // namespace stallscope
