#include "core/flow/job_routes.h"

#include "core/flow/no_path.h"

namespace stallscope {
namespace {

/// More paths than this would even the load out no further than collisions that last a whole message allow.
constexpr std::uint32_t mostFlowlets = 8;

/// What switches hash. The same ends use the same queue pairs in every collective.
inline std::uint64_t identityOf(const JobRoutes& routes, const Connection& connection) {
    if (routes.scenario.hashTellsFlowsApart()) [[likely]] {
        return (std::uint64_t{connection.from} * maxGpus + connection.to) * maxGpus + connection.exit;
    }
    const Fabric& fabric = routes.network.fabric();
    return std::uint64_t{fabric.nicHolder(routes.gpus[connection.exit])} * maxGpus +
           fabric.nicHolder(routes.gpus[connection.entry]);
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
    const int links = network.hashesFlows()
                          ? router.hashed(exit, entry, hashKey / identityOf(*this, connection), paths, shares)
                          : router.spread(exit, entry, shares);
    if (links == 0) {
        throwUnreachable(*this, connection);
    }
    return links;
}

void JobRoutes::routeEach(std::span<const Connection> connections, int paths, std::vector<Share>& shares,
                          std::vector<Trip>& trips) const {
    trips.resize(connections.size());
    auto trip = trips.begin();
    const bool hashes = network.hashesFlows();
    for (const Connection& connection : connections) {
        if (connection.crossesFabric() && hashes) {
            trip->from = gpus[connection.exit];
            trip->to = gpus[connection.entry];
            trip++->key = hashKey / identityOf(*this, connection);
        } else if (connection.crossesFabric()) {
            const std::size_t first = shares.size();
            trip->links = route(connection, paths, shares);
            trip++->shareCount = static_cast<std::uint32_t>(shares.size() - first);
        }
    }
    trips.erase(trip, trips.end());
    if (hashes) {
        router.hashEach(trips, paths, shares);
    }
    if (auto cut = std::ranges::find(trips, 0, &Trip::links); cut != trips.end()) {
        throwUnreachable(*this, *std::ranges::find_if(connections, [&](const Connection& connection) {
            return connection.crossesFabric() && gpus[connection.exit] == cut->from &&
                   gpus[connection.entry] == cut->to;
        }));
    }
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
