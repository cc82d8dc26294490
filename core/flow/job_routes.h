#pragma once

#include "core/fabric/router.h"
#include "core/workload/rank_layout.h"

namespace stallscope {

/// Routes one job's connections in one run.
struct JobRoutes {
    const Scenario& scenario;
    const Network& network;
    Router& router;
    const RankLayout& layout;
    std::size_t job = 0;
    std::span<const GpuId> gpus; ///< by rank
    RandomKey hashKey;

    int queuePairs() const { return network.hashesFlows() ? scenario.routing.queuePairs : 1; }
    /// Appends a connection's shares and gives its number of links. Throws InputError when there is no path.
    int route(const Connection& connection, std::vector<Share>& shares) const;
};

} // namespace stallscope
