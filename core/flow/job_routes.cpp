#include "core/flow/job_routes.h"

#include "core/base/format.h"
#include "core/scenario/editing.h"
#include "core/scenario/value_text.h"

namespace stallscope {
namespace {

/// More paths than this would even the load out no further than collisions that last a whole message allow.
constexpr std::uint32_t mostFlowlets = 8;

bool areOnOneRail(const JobRoutes& routes, Rank left, Rank right) {
    return routes.scenario.fabric.topology != Topology::RailOnly ||
           routes.layout.railOf(left) == routes.layout.railOf(right);
}

std::vector<GpuId> cutOffFrom(const JobRoutes& routes, Rank rank) {
    std::vector<GpuId> cutOff;
    std::vector<Share> shares;
    for (Rank other = 0; other < routes.gpus.size(); ++other) {
        shares.clear();
        if (other != rank && areOnOneRail(routes, rank, other) &&
            !routes.router.spread(routes.gpus[other], routes.gpus[rank], shares)) {
            cutOff.push_back(routes.gpus[other]);
        }
    }
    std::ranges::sort(cutOff);
    return cutOff;
}

std::string reasonForNoPath(const JobRoutes& routes, const Connection& connection) {
    if (!areOnOneRail(routes, connection.exit, connection.entry)) {
        return std::string("no link joins their rails, and ") +
               (routes.layout.relays() ? "the job has no GPU on their nodes to relay"
                                       : "the PXN relay is off");
    }
    const std::vector<GpuId> cutOff =
        std::min(cutOffFrom(routes, connection.exit), cutOffFrom(routes, connection.entry),
                 [](const std::vector<GpuId>& left, const std::vector<GpuId>& right) {
                     return left.size() < right.size();
                 });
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
