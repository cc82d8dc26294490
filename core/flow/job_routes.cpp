#include "core/flow/job_routes.h"

#include "core/base/input_error.h"
#include "core/scenario/editing.h"

namespace stallscope {

int JobRoutes::route(const Connection& connection, std::vector<Share>& shares) const {
    const GpuId exit = gpus[connection.exit];
    const GpuId entry = gpus[connection.entry];
    // The same ends use the same queue pairs in every collective.
    const std::uint64_t identity =
        (std::uint64_t{connection.from} * maxGpus + connection.to) * maxGpus + connection.exit;
    const std::optional<int> links =
        network.hashesFlows() ? router.hashed(exit, entry, hashKey / identity, queuePairs(), shares)
                              : router.spread(exit, entry, shares);
    if (!links) {
        const Fabric& fabric = network.fabric();
        throw InputError(jobName(scenario, job), "no path leads from " +
                                                     fabric.vertexName(gpus[connection.from]) + " to " +
                                                     fabric.vertexName(gpus[connection.to]));
    }
    return *links;
}

} // namespace stallscope
