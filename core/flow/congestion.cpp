#include "core/flow/congestion.h"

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
    passages_.assign(demands.size(), {});
    holdsFor_ = std::numeric_limits<double>::infinity();
    backlogs_.find(network_, rules_, demands, sources, rates_, stop_);
    const bool meetsOthers =
        scope_ == Scope::SeveralJobs &&
        std::ranges::adjacent_find(sources, std::not_equal_to{}, &BacklogSource::traffic) != sources.end();
    const bool overflows = findOverfull();
    bool isCapped = meetsOthers && capByRushes(sources);
    const bool isReshared = rules_.sharesByPort && shareByPort(solver);
    isCapped = (rules_.thresholds.pauses && capByPauses(sources, meetsOthers)) || isCapped;
    if (isCapped) {
        solve(solver);
    }
    wireRates_ = rates_;
    if (overflows) {
        dropExcess();
    }
    const bool meetsQueues = meetsOthers && findPassages();
    hasMixedTraffic_ = hasMixedTraffic_ || meetsQueues || (meetsOthers && isCapped);
    if (!overflows && !isCapped && !isReshared && !meetsQueues) {
        return std::nullopt;
    }
    return Outcome{rates_, wireRates_, passages_, holdsFor_};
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
double Congestion::droppedShare(ChannelId channel) const {
    const Backlogs::Queue& queue = backlogs_.queues[channel];
    const double links = network_.linksIn(channel);
    const double backlog = std::min(queue.backlog + std::min(rules_.unmarked * links, queue.backlog),
                                    std::max(queue.backlog, queue.unchecked)) /
                           links;
    const double limit = rules_.limit(std::min(queue.ports / links, rules_.radix)) * 2 / (1 + queue.rivals);
    return backlog > limit * QueueRules::limitMargin ? 1 - limit / backlog : 0;
}

/// With k equal queues in a switch, a dynamic threshold leaves each 1 / (1 + k) of the buffer.
void Congestion::countRivals() {
    /// A channel's queues in one switch.
    struct Rival {
        Backlogs::Queue* queue;
        double count;
        double backlogEach;
    };
    std::map<VertexId, std::vector<Rival>> bySwitch;
    for (const ChannelId channel : backlogs_.touched) {
        if (Backlogs::Queue& queue = backlogs_.queues[channel]; queue.backlog > 0) {
            const Heads tails = network_.headsOf(reverseOf(channel));
            bySwitch[tails.id].push_back(
                {&queue, tails.linksEach, queue.backlog / network_.linksIn(channel)});
        }
    }
    for (const auto& entry : bySwitch) {
        for (const Rival& own : entry.second) {
            own.queue->rivals = 0;
            for (const Rival& other : entry.second) {
                own.queue->rivals += other.count * std::min(1.0, other.backlogEach / own.backlogEach);
            }
        }
    }
}

bool Congestion::findOverfull() {
    if (!rules_.thresholds.pauses) {
        countRivals();
    }
    double drainTime = 0;
    double count = 0;
    for (const ChannelId channel : backlogs_.touched) {
        Backlogs::Queue& queue = backlogs_.queues[channel];
        if (queue.backlog == 0) {
            continue;
        }
        const double dropped = droppedShare(channel);
        queue.isOverfull = dropped > 0;
        if (queue.backlog * (rules_.thresholds.pauses ? 1 : 1 - dropped) > rules_.timeout * queue.used) {
            marks_[channel].outlastsTimer = true;
        }
        if (queue.isOverfull && !rules_.thresholds.pauses) {
            marks_[channel].dropped = std::max(marks_[channel].dropped, dropped);
            queue.standing = std::min(queue.standing, queue.backlog * (1 - dropped));
            drainTime += network_.linksIn(channel) * queue.backlog * dropped / queue.draining;
            count += network_.linksIn(channel);
        }
    }
    if (count > 0 && !rules_.persists) {
        holdsFor_ = drainTime / count;
    }
    return count > 0;
}

bool Congestion::capByPauses(std::span<const BacklogSource> sources, bool meetsOthers) {
    pauses_.spread(backlogs_, sources, rates_, stop_);
    if (pauses_.channels().empty()) {
        return false;
    }
    auto next = marks_.begin();
    for (const ChannelId channel : pauses_.channels()) {
        // They come in ascending runs, so the hint mostly holds.
        next = marks_.try_emplace(next, channel);
        next++->second.paused = true;
    }
    if (meetsOthers || !rules_.persists) {
        holdsFor_ = std::min(holdsFor_, pauses_.meanLength());
    }
    bool isCapped = false;
    for (const Backlogs::Path& path : backlogs_.paths) {
        isCapped = cap(path.demand, pauses_.mostRateOf(backlogs_, path)) || isCapped;
    }
    return isCapped;
}

bool Congestion::capByRushes(std::span<const BacklogSource> sources) {
    rushes_.find(backlogs_, rules_, sources, rates_);
    bool isCapped = false;
    for (const Backlogs::Path& path : backlogs_.paths) {
        const Rushes::Effect effect = rushes_.effectOn(backlogs_, path, sources[path.demand],
                                                       rates_[path.demand], network_.capacities());
        if (cap(path.demand, effect.mostRate)) {
            isCapped = true;
            holdsFor_ = std::min(holdsFor_, effect.length);
            passages_[path.demand] = {std::max(passages_[path.demand].wait, effect.wait), true};
        }
    }
    return isCapped;
}

/// Pauses give each port into a full queue the same rate, however many flows come over it.
bool Congestion::shareByPort(MaxMinSolver& solver) {
    using Turn = std::pair<ChannelId, ChannelId>;
    std::vector<std::pair<std::uint32_t, Turn>> turns;
    std::map<Turn, double> flowsInTurn;
    for (const Backlogs::Path& path : backlogs_.paths) {
        if (path.bottleneck == 0) {
            continue;
        }
        const auto shareAt = [&](int hop) {
            return *std::ranges::find(path.shares, hop,
                                      [&](const Share& share) { return int{backlogs_.hops[share.channel]}; });
        };
        const Share full = shareAt(path.bottleneck);
        const Share port = shareAt(backlogs_.hopBefore(path, path.bottleneck));
        // Only a flow on a single path is known to take that turn.
        if (backlogs_.queues[full.channel].isOverfull && full.fraction == 1 && port.fraction == 1 &&
            !network_.isPool(linkOf(port.channel))) {
            turns.emplace_back(path.demand, Turn{port.channel, full.channel});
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
bool Congestion::findPassages() {
    for (const Backlogs::Path& path : backlogs_.paths) {
        std::array<double, Network::lastHop + 1> waits{};
        Passage& passage = passages_[path.demand];
        for (const Share& share : path.shares) {
            const int hop = backlogs_.hops[share.channel];
            if (const Backlogs::Queue& queue = backlogs_.queues[share.channel];
                hop > 0 && queue.used > 0 && queue.trafficClass == path.trafficClass) {
                waits[hop] = std::max(waits[hop], queue.standing / queue.used);
                passage.isMarked = passage.isMarked || queue.unchecked > rules_.thresholds.markFrom *
                                                                             network_.linksIn(share.channel);
            }
        }
        passage.wait = std::max(passage.wait, std::accumulate(waits.begin(), waits.end(), 0.0));
    }
    return std::ranges::any_of(passages_, [](const Passage& own) { return own.isMarked || own.wait > 0; });
}

/// The bottleneck stays full. But under go-back-N, all that follows a drop for a round trip is sent in vain.
void Congestion::dropExcess() {
    for (const Backlogs::Path& path : backlogs_.paths) {
        for (const Share& share : path.shares) {
            if (const Backlogs::Queue& queue = backlogs_.queues[share.channel];
                rules_.goesBack && queue.isOverfull && backlogs_.hops[share.channel] == path.bottleneck) {
                const double dropped = std::min(droppedShare(share.channel), 1 - path.nicBusy);
                const double useful = (1 - dropped) / (1 + dropped * (rules_.packetsInRoundTrip - 1));
                rates_[path.demand] =
                    std::min(rates_[path.demand], wireRates_[path.demand] / path.nicBusy * useful);
            }
        }
    }
}

} // namespace stallscope
