#include "core/flow/all_to_all_load.h"

#include "core/base/cancellation.h"
#include "core/flow/wire.h"

#include <cmath>

namespace stallscope {
namespace {

/// About 3 ms of routing.
constexpr double mostRoutedPairs = 1 << 17;

void routeEveryPair(const Group& group, int paths, const JobRoutes& routes, double bytes, ChannelTally& load,
                    const std::stop_token& stop) {
    std::vector<Share> shares;
    for (const Rank to : group.ranks) {
        throwIfStopped(stop);
        shares.clear();
        for (const Rank from : group.ranks) {
            if (const Connection connection = routes.layout.connect(from, to); connection.crossesFabric()) {
                routes.route(connection, paths, shares);
            }
        }
        load.add(shares, bytes);
    }
}

bool mayLackPaths(const JobRoutes& routes) {
    return routes.network.isImpaired() || routes.scenario.fabric.topology == Topology::RailOnly;
}

/// Adds up "every sender to every receiver" in time linear in their number.
class PairCounter {
public:
    PairCounter(const JobRoutes& routes, ChannelTally& load)
        : routes_(routes), shape_(*routes.network.fabric().shape()), load_(load),
          sendersUnder_(shape_.leaves + shape_.pods), receiversUnder_(sendersUnder_) {}

    /// All ordered pairs of `ranks`, each rank with itself too.
    void addAllPairs(std::span<const Rank> ranks, double bytes) {
        const RankLayout& layout = routes_.layout;
        for (std::uint32_t rail = 0; rail < (layout.relays() ? layout.railCount() : 1); ++rail) {
            senders_.clear();
            receivers_.clear();
            for (const Rank rank : ranks) {
                const GpuId exit = routes_.gpus[layout.exitTowards(rank, rail)];
                if (senders_.empty() || senders_.back().gpu != exit) {
                    senders_.push_back(endAt(exit));
                }
                ++senders_.back().count;
                if (!layout.relays() || layout.railOf(rank) == rail) {
                    receivers_.push_back(endAt(routes_.gpus[rank]));
                    receivers_.back().count = 1;
                }
            }
            const double senderCount = countUnder(senders_, sendersUnder_, 1);
            const double receiverCount = countUnder(receivers_, receiversUnder_, 1);
            addSide(senders_, Direction::Up, receiverCount, receiversUnder_, bytes);
            addSide(receivers_, Direction::Down, senderCount, sendersUnder_, bytes);
            countUnder(senders_, sendersUnder_, -1);
            countUnder(receivers_, receiversUnder_, -1);
        }
    }

private:
    struct End {
        GpuId gpu = 0;
        std::uint32_t leaf = 0;
        std::uint32_t pod = 0;
        double count = 0;
    };

    End endAt(GpuId gpu) const {
        const std::uint32_t leaf = shape_.leafOf(gpu);
        return {gpu, leaf, shape_.podOf(leaf)};
    }

    double countUnder(std::span<const End> ends, std::vector<double>& under, double sign) const {
        double total = 0;
        for (const End& end : ends) {
            under[end.leaf] += sign * end.count;
            under[shape_.leaves + end.pod] += sign * end.count;
            total += end.count;
        }
        return total;
    }

    void addSide(std::span<const End> ends, Direction direction, double peers,
                 std::span<const double> peersUnder, double bytes) {
        const Network& network = routes_.network;
        for (const End& end : ends) {
            // A plane whose port is down leaves its part to the others.
            const auto weightOf = [&](std::uint32_t plane) {
                const double capacity = network.capacityOf(shape_.hostLink(end.gpu, plane));
                return capacity > 0 && (network.hashesFlows() || !network.followsCapacity()) ? 1 : capacity;
            };
            double allWeights = 0;
            for (std::uint32_t plane = 0; plane < shape_.planes; ++plane) {
                allWeights += weightOf(plane);
            }
            for (std::uint32_t plane = 0; allWeights > 0 && plane < shape_.planes; ++plane) {
                const double each = bytes * end.count * weightOf(plane) / allWeights;
                load_.add(channelOf(shape_.hostLink(end.gpu, plane), direction), each * peers);
                load_.add(channelOf(network.leafPool(end.leaf + plane), direction),
                          each * (peers - peersUnder[end.leaf]));
                load_.add(channelOf(network.podPool(end.pod + plane), direction),
                          each * (peers - peersUnder[shape_.leaves + end.pod]));
            }
        }
    }

    const JobRoutes& routes_;
    const ClosShape& shape_;
    ChannelTally& load_;
    std::vector<End> senders_;
    std::vector<End> receivers_;
    /// By leaf, then by pod.
    std::vector<double> sendersUnder_;
    std::vector<double> receiversUnder_;
};

/// Moves each pool's load onto its links, as a multinomial draw of queue pairs of `unit` bytes.
void dealOntoLinks(const JobRoutes& routes, double unit, ChannelTally& load, const std::stop_token& stop) {
    const Network& network = routes.network;
    const std::vector<ChannelId> channels(load.touched().begin(), load.touched().end());
    for (const ChannelId channel : channels) {
        // Flowlets even out the way up.
        const bool isEvenedOut =
            network.scheme() == RoutingScheme::Flowlet && directionOf(channel) == Direction::Up;
        if (!network.isPool(linkOf(channel)) || load[channel] <= 0 || isEvenedOut) {
            continue;
        }
        throwIfStopped(stop);
        RandomStream random(routes.hashKey / Purpose::Hash / channel);
        const LinkRange links = network.linksOf(linkOf(channel));
        double left = std::max(1.0, std::round(load[channel] / unit));
        const double each = load[channel] / left;
        double partLeft = 1;
        for (LinkId link = links.first; link < links.first + links.count && left > 0; ++link) {
            const double part =
                network.capacityOf(link) > 0 ? 1.0 / network.workingLinksOf(linkOf(channel)) : 0;
            const double dealt = part > 0 ? random.binomial(left, part / partLeft * (1 + 1e-9)) : 0;
            load.add(channelOf(link, directionOf(channel)), dealt * each);
            left -= dealt;
            partLeft -= part;
        }
        load.add(channel, -load[channel]);
    }
}

} // namespace

LoadMethod chooseLoadMethod(const Stage& stage, const JobRoutes& routes) {
    const Network& network = routes.network;
    if (!network.fabric().shape()) {
        return LoadMethod::EveryPair;
    }
    double pairs = 0;
    for (const Strand& strand : stage.strands) {
        pairs += stage.fabricMessages(strand) * routes.pathsOf(strand) * routes.scenario.fabric.planes;
    }
    const bool countingIsExact = !network.hashesFlows() && !mayLackPaths(routes);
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
    PairCounter counter(routes, load);
    for (const Strand& strand : stage.strands) {
        throwIfStopped(stop);
        const Group& group = stage.groups[strand.group];
        const double bytes = wireBytes(strand);
        if (mayLackPaths(routes)) {
            routes.requireJoined(group.ranks);
        }
        if (group.nodeCount() > 1) {
            counter.addAllPairs(group.ranks, bytes);
            for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
                counter.addAllPairs(group.ranksOn(node), -bytes);
            }
        }
    }
    if (routes.network.hashesFlows()) {
        dealOntoLinks(routes,
                      wireBytes(stage.strands.front()) / routes.pathsOf(stage.strands.front()) /
                          routes.scenario.fabric.planes,
                      load, stop);
    }
}

} // namespace stallscope
