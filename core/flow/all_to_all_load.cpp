#include "core/flow/all_to_all_load.h"

#include "core/base/cancellation.h"
#include "core/flow/clos_pair_counter.h"
#include "core/flow/graph_pair_counter.h"
#include "core/flow/wire.h"

#include <cmath>

namespace stallscope {
namespace {

/// About 2 ms of routing.
constexpr double mostRoutedPairs = 1 << 17;

void routeEveryPair(const Group& group, int paths, const JobRoutes& routes, double bytes, ChannelTally& load,
                    const std::stop_token& stop) {
    std::vector<Connection> connections(group.size());
    std::vector<Trip> trips;
    std::vector<Share> shares;
    for (const Rank to : group.ranks) {
        throwIfStopped(stop);
        std::ranges::transform(group.ranks, connections.begin(),
                               [&](Rank from) { return routes.layout.connect(from, to); });
        shares.clear();
        routes.routeEach(connections, paths, shares, trips);
        load.add(shares, bytes);
    }
}

/// Moves each pool's load onto its links, as a multinomial draw of queue pairs of `unit` bytes.
void dealOntoLinks(const JobRoutes& routes, double unit, ChannelTally& load, const std::stop_token& stop) {
    const Network& network = routes.network;
    const std::vector<ChannelId> channels(load.touched().begin(), load.touched().end());
    for (const ChannelId channel : channels) {
        if (!network.isPool(linkOf(channel)) || load[channel] <= 0) {
            continue;
        }
        throwIfStopped(stop);
        // Flowlets even out the way up.
        const bool isEvenedOut =
            network.scheme() == RoutingScheme::Flowlet && directionOf(channel) == Direction::Up;
        RandomStream random(routes.hashKey / Purpose::Hash / channel);
        double left = std::max(1.0, std::round(load[channel] / unit));
        const double each = load[channel] / left;
        double linksLeft = network.linksIn(channel);
        for (const LinkId link : network.linksOf(linkOf(channel))) {
            if (network.capacityOf(link) > 0 && left > 0) {
                const double dealt = isEvenedOut ? left * network.partOfPool(linkOf(channel), link)
                                                 : random.binomial(left, 1 / linksLeft--);
                load.add(channelOf(link, directionOf(channel)), dealt * each);
                left -= isEvenedOut ? 0 : dealt;
            }
        }
        load.add(channel, -load[channel]);
    }
}

bool mayLackPaths(const JobRoutes& routes) {
    return routes.network.isImpaired() || routes.scenario.fabric.topology == Topology::RailOnly;
}

} // namespace

LoadMethod chooseLoadMethod(const Stage& stage, const JobRoutes& routes) {
    const Network& network = routes.network;
    double pairs = 0;
    for (const Strand& strand : stage.strands) {
        pairs += stage.fabricMessages(strand) * routes.pathsOf(strand) * routes.scenario.fabric.planes;
    }
    const bool countingIsExact =
        !network.hashesFlows() && (!network.fabric().shape() || !mayLackPaths(routes));
    return countingIsExact || pairs > mostRoutedPairs ? LoadMethod::Counted : LoadMethod::EveryPair;
}

void tallyAllToAll(const Stage& stage, const JobRoutes& routes, LoadMethod method, ChannelTally& load,
                   const std::stop_token& stop) {
    const auto wireBytes = [&](const Strand& strand) {
        return onTheWire(strand.message, routes.scenario.transport).bytes;
    };
    if (method == LoadMethod::EveryPair) {
        for (const Strand& strand : stage.strands) {
            routeEveryPair(stage.groups[strand.group], routes.pathsOf(strand), routes, wireBytes(strand),
                           load, stop);
        }
        return;
    }
    if (routes.network.fabric().shape()) {
        for (const Group& group :
             std::span(stage.groups).first(mayLackPaths(routes) ? stage.groups.size() : 0)) {
            throwIfStopped(stop);
            routes.requireJoined(group.ranks);
        }
        countPairsOnClos(stage, routes, load, stop);
    } else {
        GraphPairCounter onGraph(routes, load, stop);
        for (const Strand& strand : stage.strands) {
            onGraph.addAllPairs(stage.groups[strand.group], wireBytes(strand), routes.pathsOf(strand));
        }
    }
    if (routes.network.hashesFlows()) {
        const Strand& strand = stage.strands.front();
        dealOntoLinks(routes, wireBytes(strand) / routes.pathsOf(strand) / routes.scenario.fabric.planes,
                      load, stop);
    }
}

} // namespace stallscope
