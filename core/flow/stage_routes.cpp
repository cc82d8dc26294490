#include "core/flow/stage_routes.h"

#include "core/base/cancellation.h"
#include "core/flow/all_to_all_load.h"
#include "core/flow/path_cost.h"

namespace stallscope {
namespace {

/// Connections are routed so many at a time, which stay in the cache and are soon done.
constexpr std::uint32_t batchSize = 256;

void addPathCost(const JobRoutes& routes, const WireMessage& message, std::span<Share> shares,
                 StageRoutes::Route& route) {
    const PathCost cost = pathCost(routes, message, shares, route.links);
    for (Share& share : shares.first(cost.addsBytes() ? shares.size() : 0)) {
        share.fraction *= static_cast<float>(cost.factorOn(share.channel, routes.network));
    }
    route.overhead += cost.idleTime;
    route.grantTime = cost.grantTime;
    route.rewinding = cost.idleTime;
}

} // namespace

void StageRoutes::find(const Stage& stage, const JobRoutes& routes, std::vector<Share>& shares,
                       const std::stop_token& stop) {
    shares.clear();
    load_.reset(routes.network.capacities().size());
    messages_.clear();
    routes_.resize(stage.connections.size());
    shares.reserve(4 * stage.connections.size());
    routes.router.forgetLoad();
    loadsAreSampled_ = false;
    for (const Strand& strand : stage.strands) {
        messages_.push_back(onTheWire(strand.message, routes.scenario.transport));
        const std::uint32_t end = strand.first + strand.count;
        for (std::uint32_t first = strand.first; first < end; first += batchSize) {
            throwIfStopped(stop);
            const std::size_t firstShare = shares.size();
            const std::uint32_t count = std::min(batchSize, end - first);
            routeBatch(std::span(stage.connections).subspan(first, count), routes, routes.pathsOf(strand),
                       shares, std::span(routes_).subspan(first, count));
            if (stage.shape != StageShape::AllToAll) {
                load_.add(std::span(shares).subspan(firstShare), messages_.back().bytes);
            }
        }
    }
    if (stage.shape == StageShape::AllToAll) {
        tallyPairs(stage, routes, shares, stop);
    }
    measure(stage, routes.network, shares);
}

void StageRoutes::routeBatch(std::span<const Connection> connections, const JobRoutes& routes, int paths,
                             std::vector<Share>& shares, std::span<Route> found) {
    auto nextShare = static_cast<std::uint32_t>(shares.size());
    routes.routeEach(connections, paths, shares, trips_);
    const double overhead = Seconds{routes.scenario.transport.messageOverhead}.count();
    const bool mayPay = routes.mayPayForPaths();
    auto trip = trips_.begin();
    for (std::size_t at = 0; at < connections.size(); ++at) {
        Route& route = found[at] = {.firstShare = nextShare};
        if (!connections[at].crossesFabric()) {
            continue;
        }
        route.links = trip->links;
        route.shareCount = trip++->shareCount;
        route.overhead = overhead;
        if (mayPay) {
            addPathCost(routes, messages_.back(), std::span(shares).subspan(nextShare, route.shareCount),
                        route);
        }
        if (!routes.hostDelays.empty()) {
            route.overhead += routes.hostDelays[connections[at].exit];
        }
        nextShare += route.shareCount;
    }
}

void StageRoutes::tallyPairs(const Stage& stage, const JobRoutes& routes, std::span<const Share> shares,
                             const std::stop_token& stop) {
    const LoadMethod method = chooseLoadMethod(stage, routes);
    loadsAreSampled_ = method == LoadMethod::Counted && routes.network.hashesFlows();
    routes.router.forgetLoad();
    tallyAllToAll(stage, routes, method, load_, stop);

    // Links between switches pay what the costliest sampled pair does, and NICs what the average one does.
    const double sharers =
        std::max(1.0, stage.fabricMessages(stage.strands.front()) / stage.groups.front().size());
    PathCost most;
    double meanResend = 0;
    for (const Route& route : routes_) {
        const PathCost cost =
            pathCost(routes, messages_.front(), shares.subspan(route.firstShare, route.shareCount),
                     route.links, sharers);
        most = cost.resendFactor * cost.cellFactor > most.resendFactor * most.cellFactor ? cost : most;
        meanResend += cost.resendFactor / static_cast<double>(routes_.size());
    }
    for (const ChannelId channel : load_.touched().first(most.addsBytes() ? load_.touched().size() : 0)) {
        const double factor =
            routes.network.joinsSwitches(channel) ? most.factorOn(channel, routes.network) : meanResend;
        load_.add(channel, load_[channel] * (factor - 1));
    }
}

void StageRoutes::measure(const Stage& stage, const Network& network, std::span<const Share> shares) {
    const std::span<const double> capacities = network.capacities();
    for (std::size_t index = 0; index < stage.strands.size(); ++index) {
        const Strand& strand = stage.strands[index];
        for (Route& route : std::span(routes_).subspan(strand.first, strand.count)) {
            double alone = 0;
            double crowded = -1;
            ChannelId busiest = 0;
            for (const Share& share : shares.subspan(route.firstShare, route.shareCount)) {
                const double perByte = 1 / capacities[share.channel];
                const double busy = load_[share.channel] * perByte;
                alone = std::max(alone, messages_[index].bytes * share.fraction * perByte);
                busiest = busy > crowded ? share.channel : busiest;
                crowded = std::max(crowded, busy);
            }
            route.alone = alone;
            route.crowded = std::max(crowded, alone);
            route.busiest = busiest;
        }
    }
}

} // namespace stallscope
