#include "core/flow/fluid/congestion.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace stallscope {

bool Congestion::mayArise(int traffics, double fanIn, double messageBytes) const {
    return (scope_ == Scope::SeveralJobs && traffics > 1) ||
           fanIn * std::min(messageBytes, rules_.largestBurst) + rules_.unmarked > rules_.limit(1);
}

std::optional<Congestion::Outcome> Congestion::apply(std::span<const Demand> demands,
                                                     std::span<const BacklogSource> sources,
                                                     std::span<const double> fairRates,
                                                     MaxMinSolver& solver) {
    rates_.assign(fairRates.begin(), fairRates.end());
    capped_.assign(demands.begin(), demands.end());
    queueEffects_.assign(demands.size(), {});
    holdsFor_ = std::numeric_limits<double>::infinity();
    backlogs_.find(network_, rules_, demands, sources, rates_, stop_);
    const bool meetsOthers =
        scope_ == Scope::SeveralJobs &&
        std::ranges::adjacent_find(sources, std::not_equal_to{}, &BacklogSource::traffic) != sources.end();
    const bool overflows = findOverfull();
    bool isCapped = meetsOthers && capByBursts(sources);
    const bool isReshared = rules_.sharesByPort && shareByPort(solver);
    isCapped = (rules_.thresholds.pauses && capByPauses(sources, meetsOthers)) || isCapped;
    if (isCapped) {
        solve(solver);
    }
    wireRates_ = rates_;
    if (overflows) {
        dropExcess();
    }
    const bool meetsQueues = meetsOthers && findQueueEffects();
    hasMixedTraffic_ = hasMixedTraffic_ || meetsQueues || (meetsOthers && isCapped);
    if (!overflows && !isCapped && !isReshared && !meetsQueues) {
        return std::nullopt;
    }
    return Outcome{rates_, wireRates_, queueEffects_, holdsFor_};
}

bool Congestion::cap(std::uint32_t demand, double rate) {
    const bool isLower = rate < rates_[demand] * (1 - 1e-6);
    capped_[demand].maxRate = std::min(capped_[demand].maxRate, isLower ? rate : capped_[demand].maxRate);
    return isLower;
}

void Congestion::solve(MaxMinSolver& solver) {
    const std::span<const double> solved = solver.solve(network_.capacities(), capped_);
    rates_.assign(solved.begin(), solved.end());
    backlogs_.retally(rates_);
}

/// The share of a queue's backlog that its switch has no room for.
double Congestion::droppedShare(PortId port) const {
    const Backlogs::Queue& queue = backlogs_.queues[port];
    const double links = network_.linksIn(port);
    const double backlog = std::min(queue.backlog + std::min(rules_.unmarked * links, queue.backlog),
                                    std::max(queue.backlog, queue.unchecked)) /
                           links;
    const double limit =
        rules_.limit(std::min(queue.ports / links, rules_.radix)) * 2 / (1 + queue.competingBacklog);
    return backlog > limit * QueueRules::limitMargin ? 1 - limit / backlog : 0;
}

/// With k equal queues in a switch, a dynamic threshold leaves each 1 / (1 + k) of the buffer.
void Congestion::countCompetingBacklog() {
    /// A port's queues in one switch.
    struct CompetingQueue {
        Backlogs::Queue* queue;
        double count;
        double backlogEach;
    };
    std::map<VertexId, std::vector<CompetingQueue>> bySwitch;
    for (const PortId port : backlogs_.touched) {
        if (Backlogs::Queue& queue = backlogs_.queues[port]; queue.backlog > 0) {
            const Heads tails = network_.headsOf(reverseOf(port));
            bySwitch[tails.id].push_back({&queue, tails.linksEach, queue.backlog / network_.linksIn(port)});
        }
    }
    for (const auto& entry : bySwitch) {
        for (const CompetingQueue& own : entry.second) {
            own.queue->competingBacklog = 0;
            for (const CompetingQueue& other : entry.second) {
                own.queue->competingBacklog +=
                    other.count * std::min(1.0, other.backlogEach / own.backlogEach);
            }
        }
    }
}

bool Congestion::findOverfull() {
    if (!rules_.thresholds.pauses) {
        countCompetingBacklog();
    }
    double drainTime = 0;
    double count = 0;
    for (const PortId port : backlogs_.touched) {
        Backlogs::Queue& queue = backlogs_.queues[port];
        if (queue.backlog == 0) {
            continue;
        }
        const double dropped = droppedShare(port);
        queue.isOverfull = dropped > 0;
        if (queue.backlog * (rules_.thresholds.pauses ? 1 : 1 - dropped) > rules_.timeout * queue.used) {
            marks_[port].outlastsTimer = true;
        }
        if (queue.isOverfull && !rules_.thresholds.pauses) {
            marks_[port].dropped = std::max(marks_[port].dropped, dropped);
            queue.standing = std::min(queue.standing, queue.backlog * (1 - dropped));
            drainTime += network_.linksIn(port) * queue.backlog * dropped / queue.draining;
            count += network_.linksIn(port);
        }
    }
    if (count > 0 && !rules_.persists) {
        holdsFor_ = drainTime / count;
    }
    return count > 0;
}

bool Congestion::capByPauses(std::span<const BacklogSource> sources, bool meetsOthers) {
    pauses_.spread(backlogs_, sources, rates_, stop_);
    if (pauses_.ports().empty()) {
        return false;
    }
    auto next = marks_.begin();
    for (const PortId port : pauses_.ports()) {
        // They come in ascending runs, so the hint mostly holds.
        next = marks_.try_emplace(next, port);
        next++->second.paused = true;
    }
    if (meetsOthers || !rules_.persists) {
        holdsFor_ = std::min(holdsFor_, pauses_.meanLength());
    }
    bool isCapped = false;
    for (const Backlogs::Path& path : backlogs_.paths) {
        isCapped = cap(path.demand, pauses_.maxRateOf(backlogs_, path)) || isCapped;
    }
    return isCapped;
}

bool Congestion::capByBursts(std::span<const BacklogSource> sources) {
    bursts_.find(backlogs_, rules_, sources, rates_);
    bool isCapped = false;
    for (const Backlogs::Path& path : backlogs_.paths) {
        const Bursts::Effect effect = bursts_.effectOn(backlogs_, path, sources[path.demand],
                                                       rates_[path.demand], network_.capacities());
        if (cap(path.demand, effect.maxRate)) {
            isCapped = true;
            holdsFor_ = std::min(holdsFor_, effect.length);
            queueEffects_[path.demand] = {std::max(queueEffects_[path.demand].wait, effect.wait), true};
        }
    }
    return isCapped;
}

/// Pauses give each port into a full queue the same rate, however many flows come over it.
bool Congestion::shareByPort(MaxMinSolver& solver) {
    using Turn = std::pair<PortId, PortId>;
    std::vector<std::pair<std::uint32_t, Turn>> turns;
    std::map<Turn, double> flowsInTurn;
    for (const Backlogs::Path& path : backlogs_.paths) {
        if (path.bottleneck == 0) {
            continue;
        }
        const auto shareAt = [&](int hop) {
            return *std::ranges::find(path.shares, hop,
                                      [&](const Share& share) { return int{backlogs_.hops[share.port]}; });
        };
        const Share full = shareAt(path.bottleneck);
        const Share feeding = shareAt(backlogs_.hopBefore(path, path.bottleneck));
        // Only a flow on a single path is known to take that turn.
        if (backlogs_.queues[full.port].isOverfull && full.fraction == 1 && feeding.fraction == 1 &&
            !network_.isPool(linkOf(feeding.port))) {
            turns.emplace_back(path.demand, Turn{feeding.port, full.port});
            ++flowsInTurn[turns.back().second];
        }
    }
    std::vector<double> sharers(capped_.size(), 1);
    for (const auto& [demand, turn] : turns) {
        sharers[demand] = std::max(sharers[demand], flowsInTurn[turn]);
    }
    for (std::size_t demand = 0; demand < capped_.size(); ++demand) {
        capped_[demand].weight /= sharers[demand];
    }
    if (flowsInTurn.size() == turns.size()) {
        return false;
    }
    solve(solver);
    return true;
}

/// A message is whole when its slowest part is, so at each hop the longest wait counts.
bool Congestion::findQueueEffects() {
    for (const Backlogs::Path& path : backlogs_.paths) {
        std::array<double, Network::lastHop + 1> waits{};
        QueueEffect& queueEffect = queueEffects_[path.demand];
        for (const Share& share : path.shares) {
            const int hop = backlogs_.hops[share.port];
            if (const Backlogs::Queue& queue = backlogs_.queues[share.port];
                hop > 0 && queue.used > 0 && queue.trafficClass == path.trafficClass) {
                waits[hop] = std::max(waits[hop], queue.standing / queue.used);
                queueEffect.isMarked =
                    queueEffect.isMarked ||
                    queue.unchecked > rules_.thresholds.markFrom * network_.linksIn(share.port);
            }
        }
        queueEffect.wait = std::max(queueEffect.wait, std::accumulate(waits.begin(), waits.end(), 0.0));
    }
    return std::ranges::any_of(queueEffects_,
                               [](const QueueEffect& own) { return own.isMarked || own.wait > 0; });
}

/// The bottleneck stays full. But under go-back-N, all that follows a drop for a round trip is sent in vain.
void Congestion::dropExcess() {
    for (const Backlogs::Path& path : backlogs_.paths) {
        for (const Share& share : path.shares) {
            if (const Backlogs::Queue& queue = backlogs_.queues[share.port];
                rules_.goesBack && queue.isOverfull && backlogs_.hops[share.port] == path.bottleneck) {
                const double dropped = std::min(droppedShare(share.port), 1 - path.nicBusy);
                const double useful = (1 - dropped) / (1 + dropped * (rules_.packetsInRoundTrip - 1));
                rates_[path.demand] =
                    std::min(rates_[path.demand], wireRates_[path.demand] / path.nicBusy * useful);
            }
        }
    }
}

} // namespace stallscope
