#include "core/flow/congestion.h"

#include <cmath>

namespace stallscope {
namespace {

constexpr double levelTolerance = 1e-6;
/// A backlog that has drained to its limit must not count as over it.
constexpr double limitMargin = 1.01;

} // namespace

bool Congestion::mayArise(double fanIn, double messageBytes) const {
    const double each = std::min(messageBytes, rules_.burst);
    return each + rules_.unmarked > rules_.limit(1) || fanIn * each + rules_.unmarked > rules_.limit(fanIn);
}

Congestion::Outcome Congestion::apply(std::span<const Demand> demands, std::span<const Source> sources,
                                      std::span<const double> fairRates, MaxMinSolver& solver) {
    rates_.assign(fairRates.begin(), fairRates.end());
    measure(demands, sources);
    for (Path& path : paths_) {
        addBacklog(path, demands[path.demand], sources[path.demand]);
    }
    const std::optional<double> holdsFor = findOverfull();
    if (!holdsFor) {
        return {rates_, rates_};
    }
    if (rules_.pauses) {
        for (int hop = Network::lastHop; hop > 0; --hop) {
            for (const Path& path : paths_) {
                spreadPauses(path, demands[path.demand].priority, hop);
            }
        }
        holdBystanders(demands, solver);
        return {rates_, rates_, *holdsFor};
    }
    wireRates_ = rates_;
    dropExcess();
    return {rates_, wireRates_, *holdsFor};
}

void Congestion::measure(std::span<const Demand> demands, std::span<const Source> sources) {
    for (const ChannelId channel : touched_) {
        queues_[channel] = {};
    }
    touched_.clear();
    queues_.resize(network_.capacities().size());
    paths_.clear();
    for (std::uint32_t index = 0; index < demands.size(); ++index) {
        const Demand& demand = demands[index];
        for (const Share& share : demand.shares) {
            Queue& queue = queues_[share.channel];
            if (queue.hop < 0) {
                queue.hop = network_.hopOf(share.channel);
                touched_.push_back(share.channel);
            }
            queue.used += rates_[index] * share.fraction;
            queue.top = std::max(queue.top, {-demand.priority, rates_[index] / demand.weight});
            if (&share == demand.shares.data() || (queue.hop == 0 && !sources[index].isSummed)) {
                paths_.push_back({index, {&share, 0}});
            }
            paths_.back().shares = {paths_.back().shares.data(), &share + 1};
        }
    }
}

bool Congestion::isHeldBack(const Demand& demand, double rate, ChannelId channel) const {
    const Queue& queue = queues_[channel];
    return queue.used >= network_.capacities()[channel] * (1 - levelTolerance) &&
           queue.top.first == -demand.priority &&
           rate / demand.weight >= queue.top.second * (1 - levelTolerance);
}

void Congestion::addBacklog(Path& path, const Demand& demand, const Source& source) {
    const double rate = rates_[path.demand];
    int bottleneck = Network::lastHop + 1;
    for (const Share& share : path.shares) {
        const Queue& queue = queues_[share.channel];
        if (queue.hop == 0) {
            path.nicFraction = std::max<double>(path.nicFraction, share.fraction);
            path.nicUsed = std::max(path.nicUsed, queue.used);
            path.nicBusy = std::max(path.nicBusy, queue.used / network_.capacities()[share.channel]);
        }
        bottleneck = isHeldBack(demand, rate, share.channel) ? std::min(bottleneck, queue.hop) : bottleneck;
    }
    if (bottleneck == 0 || bottleneck > Network::lastHop || rate <= 0 || path.nicUsed <= 0) {
        return;
    }
    // A NIC's burst is dealt among its connections as its rate is.
    const double burst = rules_.burst * rate / path.nicUsed - (rules_.persists ? 0 : source.sent);
    const double backlog = std::min(source.outstanding, burst) * (1 - path.nicBusy);
    path.bottleneck = backlog > 0 ? bottleneck : 0;
    for (const Share& share : path.shares) {
        if (Queue& queue = queues_[share.channel];
            backlog > 0 && queue.hop == bottleneck && isHeldBack(demand, rate, share.channel)) {
            queue.backlog += backlog * share.fraction;
            queue.ports += share.fraction / path.nicFraction;
            queue.draining += rate * share.fraction * (1 - path.nicBusy) / source.volume;
        }
    }
}

/// Gives how long the overfull queues stay so, on average, or nothing when there is none.
std::optional<double> Congestion::findOverfull() {
    double drainTime = 0;
    int count = 0;
    for (const ChannelId channel : touched_) {
        Queue& queue = queues_[channel];
        if (queue.backlog == 0) {
            continue;
        }
        // Each link of a pool ends in a switch of its own.
        const double links = network_.isPool(linkOf(channel)) ? network_.workingLinksOf(linkOf(channel)) : 1;
        const double switches = directionOf(channel) == Direction::Down ? links : 1;
        const double backlog = queue.backlog / switches + std::min(rules_.unmarked, queue.backlog);
        const double ports = queue.ports;
        if (backlog <= rules_.limit(ports) * limitMargin) {
            continue;
        }
        queue.isOverfull = true;
        queue.reach = static_cast<int>(std::min<double>(backlog / rules_.held(ports), Network::lastHop));
        drainTime += (backlog - rules_.held(ports)) * switches / queue.draining;
        ++count;
        if (!rules_.pauses) {
            queue.dropped = 1 - rules_.limit(ports) / backlog;
            marks_[channel].dropped = std::max(marks_[channel].dropped, queue.dropped);
        }
    }
    if (count == 0) {
        return std::nullopt;
    }
    return rules_.persists ? std::numeric_limits<double>::infinity() : drainTime / count;
}

/// Pauses the links of a path that feed its links at `hop`.
void Congestion::spreadPauses(const Path& path, int priority, int hop) {
    double allowed = rates_[path.demand] * path.nicFraction;
    int reach = 0;
    int before = -1;
    for (const Share& share : path.shares) {
        const Queue& queue = queues_[share.channel];
        const bool isPaused = std::isfinite(queue.pausedAt) && queue.pausedClass == priority;
        before = queue.hop < hop ? std::max(before, queue.hop) : before;
        if (queue.hop == hop && (isPaused || (queue.isOverfull && path.bottleneck == hop))) {
            reach = std::max(reach, queue.reach);
            allowed = isPaused ? std::min(allowed, queue.pausedAt) : allowed;
        }
    }
    for (const Share& share : path.shares) {
        if (Queue& queue = queues_[share.channel]; reach > 0 && allowed > 0 && queue.hop == before) {
            queue.pausedClass = allowed < queue.pausedAt ? priority : queue.pausedClass;
            queue.pausedAt = std::min(queue.pausedAt, allowed);
            queue.reach = std::max(queue.reach, reach - 1);
        }
    }
}

void Congestion::holdBystanders(std::span<const Demand> demands, MaxMinSolver& solver) {
    capped_.assign(demands.begin(), demands.end());
    bool holdsAny = false;
    for (const Path& path : paths_) {
        Demand& demand = capped_[path.demand];
        for (const Share& share : path.shares) {
            const Queue& queue = queues_[share.channel];
            const double cap = queue.pausedAt / path.nicFraction;
            if (queue.pausedClass == demand.priority && cap < rates_[path.demand] * (1 - levelTolerance)) {
                demand.maxRate = std::min(demand.maxRate, cap);
                holdsAny = true;
            }
        }
    }
    for (const ChannelId channel : touched_) {
        if (std::isfinite(queues_[channel].pausedAt)) {
            marks_[channel].paused = true;
        }
    }
    if (holdsAny) {
        const std::span<const double> held = solver.solve(network_.capacities(), capped_);
        rates_.assign(held.begin(), held.end());
    }
}

/// The bottleneck stays full. But under go-back-N, all that follows a drop for a round trip is sent in vain.
void Congestion::dropExcess() {
    for (const Path& path : paths_) {
        for (const Share& share : path.shares) {
            if (const Queue& queue = queues_[share.channel];
                rules_.goesBack && queue.isOverfull && queue.hop == path.bottleneck) {
                const double dropped = std::min(queue.dropped, 1 - path.nicBusy);
                const double useful = (1 - dropped) / (1 + dropped * (rules_.packetsInRoundTrip - 1));
                rates_[path.demand] =
                    std::min(rates_[path.demand], wireRates_[path.demand] / path.nicBusy * useful);
            }
        }
    }
}

} // namespace stallscope
