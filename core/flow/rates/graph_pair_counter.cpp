#include "core/flow/rates/graph_pair_counter.h"

#include "core/base/cancellation.h"

#include <bit>
#include <cmath>
#include <map>

namespace stallscope {
namespace {

/// The working ports from switches down to a GPU.
std::vector<PortId> hopsInto(const Network& network, GpuId gpu) {
    std::vector<PortId> ports;
    for (const LinkId link : network.fabric().linksAt(gpu)) {
        if (network.capacityOf(link) > 0) {
            ports.push_back(portOf(link, Direction::Down));
        }
    }
    return ports;
}

} // namespace

GraphPairCounter::GraphPairCounter(const JobRoutes& routes, PortTally& load, std::stop_token stop)
    : routes_(routes), load_(load), stop_(std::move(stop)), nextHops_(routes.network),
      nextHopGroups_(routes.network, nextHops_), random_(routes.hashKey / Purpose::Hash),
      ranksOnNode_(routes.network.fabric().gpuCount()), receiversOnNode_(ranksOnNode_) {}

void GraphPairCounter::addAllPairs(const Group& group, double bytes, int paths) {
    const RankLayout& layout = routes_.layout;
    unit_ = bytes / paths / routes_.network.planes();
    // By the rail that senders relay to, and then the switches above and the rates from there.
    std::map<std::vector<std::uint32_t>, std::vector<Rank>> alike;
    for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
        for (const Rank rank : group.ranksOn(node)) {
            ranksOnNode_[layout.nodeOf(rank)] = static_cast<std::uint32_t>(group.ranksOn(node).size());
            std::vector<std::uint32_t> key{layout.relays() ? layout.railOf(rank) : 0};
            for (const PortId port : hopsInto(routes_.network, routes_.gpus[rank])) {
                key.push_back(routes_.network.fabric().tailOf(port));
                key.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(weightOf(port))));
            }
            alike[key].push_back(rank);
        }
    }
    std::uint32_t rail = noId;
    for (const auto& entry : alike) {
        throwIfStopped(stop_);
        if (rail != entry.first.front()) {
            rail = entry.first.front();
            turnToRail(group.ranks, rail);
        }
        sendTo(entry.second, bytes);
        deliver(group, entry.second, bytes);
    }
    turnToRail({}, 0);
}

void GraphPairCounter::turnToRail(std::span<const Rank> ranks, std::uint32_t rail) {
    for (const Sender& sender : senders_) {
        if (sender.onlyPort != noId && sender.sent > 0) {
            load_.add(sender.onlyPort, sender.sent);
        }
    }
    senders_.clear();
    for (const Rank rank : ranks) {
        const GpuId exit = routes_.gpus[routes_.layout.exitTowards(rank, rail)];
        Sender& sender = senders_.emplace_back(Sender{rank, routes_.layout.nodeOf(rank), exit});
        if (const std::vector<PortId> members = hopsInto(routes_.network, exit); members.size() == 1) {
            sender.onlyPort = reverseOf(members.front());
            sender.start = routes_.network.fabric().headOf(sender.onlyPort);
        }
    }
}

/// Routing a pair that has no path throws, and names it.
void GraphPairCounter::requirePathFrom(VertexId start, std::span<const Rank> receivers) const {
    std::vector<Share> shares;
    for (const Sender& sender : senders_) {
        for (const Rank receiver : receivers.first(sender.start == start ? receivers.size() : 0)) {
            if (routes_.layout.nodeOf(receiver) != sender.node) {
                routes_.route(routes_.layout.connect(sender.rank, receiver), 1, shares);
            }
        }
    }
}

void GraphPairCounter::sendTo(std::span<const Rank> receivers, double bytes) {
    const RankLayout& layout = routes_.layout;
    const std::size_t vertices = routes_.network.fabric().vertices().size();
    const GpuId target = routes_.gpus[receivers.front()];
    waiting_.reset(vertices);
    arrived_.reset(vertices);
    for (const Rank receiver : receivers) {
        ++receiversOnNode_[layout.nodeOf(receiver)];
    }
    const auto count = static_cast<std::uint32_t>(receivers.size());
    for (Sender& sender : senders_) {
        const double sent = (count - receiversOnNode_[sender.node]) * bytes;
        sender.sent += sent;
        waiting_.add(sender.start, sent);
    }
    for (const Rank receiver : receivers) {
        receiversOnNode_[layout.nodeOf(receiver)] = 0;
    }
    for (const VertexId start : waiting_.touched()) {
        if (waiting_[start] > 0 && nextHops_.find(start, target).empty()) {
            requirePathFrom(start, receivers);
        }
    }
    // Each wave is one link nearer, so there are as many as the longest path has links.
    std::vector<std::pair<VertexId, double>> wave;
    while (!waiting_.touched().empty()) {
        wave.clear();
        for (const VertexId vertex : waiting_.touched()) {
            wave.emplace_back(vertex, waiting_[vertex]);
        }
        waiting_.reset(vertices);
        for (const auto& [vertex, amount] : wave) {
            forward(vertex, target, amount);
        }
    }
}

void GraphPairCounter::forward(VertexId at, GpuId target, double bytes) {
    const Network& network = routes_.network;
    const std::span<const WeightedHop> members =
        bytes > 0 ? nextHopGroups_.find(at, target) : std::span<const WeightedHop>();
    if (!members.empty() && members.front().next == target) {
        arrived_.add(at, bytes);
        return;
    }
    double weightLeft = totalWeightOf(members);
    // A NIC uses its ports alike, and flowlets even the load out.
    const bool isDrawn = network.scheme() == RoutingScheme::Ecmp && at >= network.fabric().gpuCount();
    double left = isDrawn ? std::max(1.0, std::round(bytes / unit_)) : 1;
    const double each = bytes / left;
    for (const WeightedHop& member : members) {
        const double part = &member == &members.back() ? 1 : member.weight / weightLeft;
        const double dealt = isDrawn && part < 1 ? random_.binomial(left, part) : left * part;
        load_.add(member.port, dealt * each);
        waiting_.add(member.next, dealt * each);
        left -= dealt;
        weightLeft -= member.weight;
    }
}

/// Each receiver gets its own senders' bytes, from its switches as far as they arrived there.
void GraphPairCounter::deliver(const Group& group, std::span<const Rank> receivers, double bytes) {
    const Fabric& fabric = routes_.network.fabric();
    double allArrived = 0;
    for (const VertexId attachment : arrived_.touched()) {
        allArrived += arrived_[attachment];
    }
    for (const Rank receiver : receivers.first(allArrived > 0 ? receivers.size() : 0)) {
        const double own = bytes * (group.size() - ranksOnNode_[routes_.layout.nodeOf(receiver)]);
        const std::vector<PortId> members = hopsInto(routes_.network, routes_.gpus[receiver]);
        for (const PortId member : members) {
            double parallel = 0;
            for (const PortId other : members) {
                parallel += fabric.tailOf(other) == fabric.tailOf(member) ? weightOf(other) : 0;
            }
            load_.add(member,
                      own * arrived_[fabric.tailOf(member)] / allArrived * weightOf(member) / parallel);
        }
    }
}

double GraphPairCounter::weightOf(PortId port) const {
    return routes_.network.followsCapacity() ? routes_.network.capacities()[port] : 1;
}

} // namespace stallscope
