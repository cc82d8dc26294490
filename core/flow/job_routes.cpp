#include "core/flow/job_routes.h"

#include "core/base/format.h"
#include "core/scenario/editing.h"
#include "core/scenario/value_text.h"

namespace stallscope {
namespace {

/// More paths than this would even the load out no further than collisions that last a whole message allow.
constexpr std::uint32_t mostFlowlets = 8;

bool areOnOneRail(const JobRoutes& routes, GpuId left, GpuId right) {
    const std::span<const Vertex> vertices = routes.network.fabric().vertices();
    return routes.scenario.fabric.topology != Topology::RailOnly ||
           vertices[left].rail == vertices[right].rail;
}

bool areJoined(const JobRoutes& routes, GpuId left, GpuId right) {
    std::vector<Share> shares;
    return left == right || routes.router.spread(left, right, shares);
}

/// A GPU in the largest part of the fabric, or of `gpu`'s rail, as far as a sample tells.
GpuId mainlandFor(const JobRoutes& routes, GpuId gpu) {
    constexpr std::uint32_t sampleSize = 64;
    const std::uint32_t count = routes.network.fabric().gpuCount();
    std::vector<GpuId> sample{gpu};
    for (std::uint32_t at = 0; at < count && sample.size() < sampleSize; ++at) {
        if (const GpuId other = count <= sampleSize ? at : RandomKey(at).below(count);
            areOnOneRail(routes, gpu, other)) {
            sample.push_back(other);
        }
    }
    return std::ranges::max(sample, {}, [&](GpuId candidate) {
        return std::ranges::count_if(sample,
                                     [&](GpuId other) { return areJoined(routes, other, candidate); });
    });
}

std::string reasonForNoPath(const JobRoutes& routes, const Connection& connection) {
    const GpuId exit = routes.gpus[connection.exit];
    if (!areOnOneRail(routes, exit, routes.gpus[connection.entry])) {
        return std::string("no link joins their rails, and ") +
               (routes.layout.relays() ? "the job has no GPU on their nodes to relay"
                                       : "the PXN relay is off");
    }
    const GpuId mainland = mainlandFor(routes, exit);
    std::vector<GpuId> cutOff;
    std::ranges::copy_if(routes.gpus, std::back_inserter(cutOff), [&](GpuId gpu) {
        return areOnOneRail(routes, gpu, exit) && !areJoined(routes, gpu, mainland);
    });
    if (cutOff.empty()) {
        return "they have no working spine in common";
    }
    std::ranges::sort(cutOff);
    constexpr std::size_t longestList = 120;
    std::string list = formatValue(*findSetting("jobs.0.gpu_ids").parameter, cutOff);
    if (list.size() > longestList) {
        list = list.substr(0, list.rfind(',', longestList)) + ", …";
    }
    return cutOff.size() == 1
               ? "gpu" + list + " is cut off"
               : formatCount(static_cast<double>(cutOff.size())) + " GPUs are cut off from the rest: " + list;
}

} // namespace

int JobRoutes::pathsOf(const Strand& strand) const {
    if (!network.hashesFlows() || !scenario.hashTellsFlowsApart()) {
        return 1;
    }
    const int flowlets =
        everyMessageIsAFlowlet(scenario) ? static_cast<int>(std::min(strand.messages, mostFlowlets)) : 1;
    return std::max(queuePairs(), flowlets);
}

int JobRoutes::route(const Connection& connection, int paths, std::vector<Share>& shares) const {
    const GpuId exit = gpus[connection.exit];
    const GpuId entry = gpus[connection.entry];
    const Fabric& fabric = network.fabric();
    // The same ends use the same queue pairs in every collective.
    const std::uint64_t identity =
        scenario.hashTellsFlowsApart()
            ? (std::uint64_t{connection.from} * maxGpus + connection.to) * maxGpus + connection.exit
            : std::uint64_t{fabric.nicHolder(exit)} * maxGpus + fabric.nicHolder(entry);
    const std::optional<int> links = network.hashesFlows()
                                         ? router.hashed(exit, entry, hashKey / identity, paths, shares)
                                         : router.spread(exit, entry, shares);
    if (!links) {
        throw Unreachable(jobName(scenario, job), "no path leads from " +
                                                      fabric.vertexName(gpus[connection.from]) + " to " +
                                                      fabric.vertexName(gpus[connection.to]) + "; " +
                                                      reasonForNoPath(*this, connection));
    }
    return *links;
}

void JobRoutes::requireJoined(std::span<const Rank> ranks) const {
    std::vector<Share> shares;
    for (std::size_t at = 0; at < ranks.size(); ++at) {
        // Each rank to both ends of the list: at least one of them is on another node.
        for (const Rank other : {ranks.front(), ranks.back()}) {
            if (const Connection connection = layout.connect(other, ranks[at]); connection.crossesFabric()) {
                shares.clear();
                route(connection, 1, shares);
            }
        }
    }
}

bool everyMessageIsAFlowlet(const Scenario& scenario) {
    return scenario.routing.scheme == RoutingScheme::Flowlet &&
           scenario.transport.messageOverhead >= scenario.routing.flowletGap;
}

} // namespace stallscope
