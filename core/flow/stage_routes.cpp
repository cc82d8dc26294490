#include "core/flow/stage_routes.h"

#include "core/base/cancellation.h"
#include "core/flow/all_to_all_load.h"
#include "core/flow/path_cost.h"

namespace stallscope {
namespace {

constexpr std::uint32_t connectionsBetweenStops = 4096;

StageRoutes::Route routeOne(const JobRoutes& routes, const Connection& connection, int paths,
                            const WireMessage& message, std::vector<Share>& shares) {
    StageRoutes::Route route{.firstShare = static_cast<std::uint32_t>(shares.size())};
    if (!connection.crossesFabric()) {
        return route;
    }
    route.links = routes.route(connection, paths, shares);
    const std::span<Share> own = std::span(shares).subspan(route.firstShare);
    route.shareCount = static_cast<std::uint32_t>(own.size());
    const PathCost cost = pathCost(routes, message, own, route.links);
    for (Share& share : own.first(cost.addsBytes() ? own.size() : 0)) {
        share.fraction *= static_cast<float>(cost.factorOn(share.channel, routes.network));
    }
    route.overhead = Seconds{routes.scenario.transport.messageOverhead}.count() + cost.idleTime +
                     (routes.hostDelays.empty() ? 0 : routes.hostDelays[connection.exit]);
    route.grantTime = cost.grantTime;
    route.rewinding = cost.idleTime;
    return route;
}

} // namespace

void StageRoutes::find(const Stage& stage, const JobRoutes& routes, std::vector<Share>& shares,
                       const std::stop_token& stop) {
    shares.clear();
    load_.reset(routes.network.capacities().size());
    messages_.clear();
    routes_.resize(stage.connections.size());
    routes.router.forgetLoad();
    loadsAreSampled_ = false;
    for (const Strand& strand : stage.strands) {
        messages_.push_back(onTheWire(strand.message, routes.scenario.transport));
        const std::size_t strandStart = shares.size();
        const int paths = routes.pathsOf(strand);
        for (std::uint32_t index = strand.first; index < strand.first + strand.count; ++index) {
            if (index % connectionsBetweenStops == 0) {
                throwIfStopped(stop);
            }
            routes_[index] = routeOne(routes, stage.connections[index], paths, messages_.back(), shares);
        }
        if (stage.shape != StageShape::AllToAll) {
            load_.add(std::span(shares).subspan(strandStart), messages_.back().bytes);
        }
    }
    if (stage.shape == StageShape::AllToAll) {
        tallyPairs(stage, routes, shares, stop);
    }
    measure(stage, routes.network, shares);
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
            for (const Share& share : shares.subspan(route.firstShare, route.shareCount)) {
                const double perByte = 1 / capacities[share.channel];
                route.alone = std::max(route.alone, messages_[index].bytes * share.fraction * perByte);
                if (route.crowded == 0 || load_[share.channel] * perByte > route.crowded) {
                    route.crowded = load_[share.channel] * perByte;
                    route.busiest = share.channel;
                }
            }
            route.crowded = std::max(route.crowded, route.alone);
        }
    }
}

} // namespace stallscope
