#pragma once

#include "core/workload/plan.h"

#include <algorithm>

namespace stallscope {

/// By node of a group, when the last of its ranks is ready.
inline void findNodeReady(const Group& group, std::span<const double> clock, std::vector<double>& nodeReady) {
    nodeReady.assign(group.nodeCount(), 0);
    for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
        for (const Rank rank : group.ranksOn(node)) {
            nodeReady[node] = std::max(nodeReady[node], clock[rank]);
        }
    }
}

} // namespace stallscope
