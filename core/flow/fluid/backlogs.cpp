#include "core/flow/fluid/backlogs.h"

#include "core/base/cancellation.h"

#include <algorithm>

namespace stallscope {
namespace {

constexpr double levelTolerance = 1e-6;
constexpr std::uint8_t unknownHop = 255;

bool isHeldBack(const Demand& demand, double rate, const Backlogs::Queue& queue, double capacity) {
    return queue.used >= capacity * (1 - levelTolerance) && queue.top.first == -demand.priority &&
           rate / demand.weight >= queue.top.second * (1 - levelTolerance);
}

void measureQueues(Backlogs& backlogs, const Network& network, std::span<const Demand> demands,
                   std::span<const BacklogSource> sources, std::span<const double> rates,
                   const std::stop_token& stop) {
    for (std::uint32_t index = 0; index < demands.size(); ++index) {
        pollStop(stop, index);
        const Demand& demand = demands[index];
        for (const Share& share : demand.shares) {
            Backlogs::Queue& queue = backlogs.queues[share.port];
            if (queue.slot == noId) {
                if (std::uint8_t& hop = backlogs.hops[share.port]; hop == unknownHop) {
                    hop = static_cast<std::uint8_t>(network.hopOf(share.port));
                }
                queue.slot = static_cast<std::uint32_t>(backlogs.touched.size());
                backlogs.touched.push_back(share.port);
            }
            queue.used += rates[index] * share.fraction;
            queue.top = std::max(queue.top, {-demand.priority, rates[index] / demand.weight});
            if (&share == demand.shares.data() ||
                (backlogs.hops[share.port] == 0 && !sources[index].isSummed)) {
                backlogs.paths.push_back({index, {&share, 0}, sources[index].trafficClass});
            }
            backlogs.paths.back().shares = {backlogs.paths.back().shares.data(), &share + 1};
        }
    }
}

void addBacklog(Backlogs& backlogs, Backlogs::Path& path, std::span<const double> capacities,
                const QueueRules& rules, const Demand& demand, const BacklogSource& source, double rate) {
    int bottleneck = Network::lastHop + 1;
    for (const Share& share : path.shares) {
        const Backlogs::Queue& queue = backlogs.queues[share.port];
        const int hop = backlogs.hops[share.port];
        if (hop == 0) {
            path.nicFraction = std::max<double>(path.nicFraction, share.fraction);
            path.nicUsed = std::max(path.nicUsed, queue.used);
            path.nicBusy = std::max(path.nicBusy, queue.used / capacities[share.port]);
        }
        bottleneck =
            isHeldBack(demand, rate, queue, capacities[share.port]) ? std::min(bottleneck, hop) : bottleneck;
    }
    if (rate <= 0 || path.nicUsed <= 0) {
        return;
    }
    // A NIC's burst is dealt among its connections as its rate is.
    const double part = rate / path.nicUsed;
    const double burst = rules.burst(part, source.queuePairs);
    path.burst = std::clamp(burst - (rules.persists ? 0 : source.sent), 0.0, source.outstanding);
    const double excess = 1 - path.nicBusy;
    if (bottleneck == 0 || bottleneck > Network::lastHop || excess <= levelTolerance) {
        return;
    }
    path.firstBacklog = std::min(source.message, burst) * excess;
    path.backlog = path.burst * excess;
    path.standing = std::min(source.sent * excess / path.nicBusy, path.backlog);
    path.bottleneck = path.backlog > 0 ? bottleneck : 0;
    const double unchecked = std::min(source.message, rules.window(part, source.queuePairs)) * excess;
    for (const Share& share : path.shares) {
        if (backlogs.hops[share.port] != bottleneck) {
            continue;
        }
        Backlogs::Queue& queue = backlogs.queues[share.port];
        double fraction = isHeldBack(demand, rate, queue, capacities[share.port]) ? share.fraction : 0;
        if (source.isSummed) {
            // Its pairs do not wait for each other, so each link that is busier than the NICs gets a backlog.
            fraction = share.fraction *
                       std::max(0.0, 1 - path.nicBusy * capacities[share.port] / queue.used) / excess;
        }
        if (fraction > 0) {
            queue.trafficClass = path.trafficClass;
            queue.unchecked += unchecked * fraction;
            queue.backlog += path.backlog * fraction;
            queue.standing += path.standing * fraction;
            queue.ports += share.fraction / path.nicFraction;
            queue.draining += rate * fraction * excess / source.volume;
        }
    }
}

} // namespace

void Backlogs::find(const Network& network, const QueueRules& rules, std::span<const Demand> demands,
                    std::span<const BacklogSource> sources, std::span<const double> rates,
                    const std::stop_token& stop) {
    for (const PortId port : touched) {
        queues[port] = {};
    }
    touched.clear();
    queues.resize(network.capacities().size());
    hops.resize(queues.size(), unknownHop);
    paths.clear();
    paths.reserve(demands.size());
    measureQueues(*this, network, demands, sources, rates, stop);
    for (Path& path : paths) {
        pollStop(stop, &path - paths.data());
        addBacklog(*this, path, network.capacities(), rules, demands[path.demand], sources[path.demand],
                   rates[path.demand]);
    }
}

void Backlogs::retally(std::span<const double> rates) {
    for (const PortId port : touched) {
        queues[port].used = 0;
    }
    for (const Path& path : paths) {
        for (const Share& share : path.shares) {
            queues[share.port].used += rates[path.demand] * share.fraction;
        }
    }
}

int Backlogs::hopBefore(const Path& path, int hop) const {
    int before = -1;
    for (const Share& share : path.shares) {
        before = hops[share.port] < hop ? std::max<int>(before, hops[share.port]) : before;
    }
    return before;
}

} // namespace stallscope
