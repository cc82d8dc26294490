#include "core/flow/fluid/pauses.h"

#include "core/base/cancellation.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

namespace stallscope {

void Pauses::spread(Backlogs& backlogs, std::span<const BacklogSource> sources, std::span<const double> rates,
                    const std::stop_token& stop) {
    ingress_.assign(backlogs.touched.size(), {});
    remainders_.clear();
    remainders_.reserve(backlogs.paths.size());
    paused_.clear();
    isPaused_.assign(backlogs.queues.size(), false);
    lengths_ = 0;
    pausedLinks_ = 0;
    for (const Backlogs::Path& path : backlogs.paths) {
        remainders_.push_back({path.bottleneck, path.backlog, path.standing});
    }
    for (int hop = Network::lastHop; hop > 0; --hop) {
        if (std::ranges::none_of(backlogs.touched, [&](PortId port) { return backlogs.hops[port] == hop; })) {
            continue;
        }
        fed_.clear();
        for (std::size_t index = 0; index < remainders_.size(); ++index) {
            pollStop(stop, index);
            if (const std::uint32_t demand = backlogs.paths[index].demand;
                remainders_[index].hop == hop || !paused_.empty()) {
                feed(backlogs, index, hop, rates[demand], sources[demand].volume);
            }
        }
        fillSwitches(backlogs);
        for (std::size_t index = 0; index < remainders_.size(); ++index) {
            if (remainders_[index].hop == hop) {
                moveUpstream(backlogs, index, hop);
            }
        }
    }
}

/// Counts a path's backlog at `hop` against the ports over which it comes.
void Pauses::feed(Backlogs& backlogs, std::size_t index, int hop, double rate, double volume) {
    const Backlogs::Path& path = backlogs.paths[index];
    Remainder& rest = remainders_[index];
    double nicRate = rate * path.nicFraction;
    double unmarked = 0;
    for (const Share& share : path.shares) {
        if (backlogs.hops[share.port] != hop) {
            continue;
        }
        const Backlogs::Queue& queue = backlogs.queues[share.port];
        if (isPaused_[share.port] && ingress_[queue.slot].trafficClass == path.trafficClass) {
            nicRate = std::min(nicRate, ingress_[queue.slot].nicRate);
        }
        if (hop == path.bottleneck && queue.backlog > 0) {
            unmarked = std::max(
                unmarked, std::min(1.0, rules_.unmarked * network_.linksIn(share.port) / queue.backlog));
        }
    }
    if (rest.hop != hop && nicRate < rate * path.nicFraction) {
        // A victim flow now has a backlog of its own.
        rest = {hop, path.burst * (1 - nicRate / (rate * path.nicFraction) * path.nicBusy)};
    }
    if (rest.hop != hop) {
        return;
    }
    rest.backlog *= 1 + unmarked;
    const int before = backlogs.hopBefore(path, hop);
    for (const Share& share : path.shares) {
        if (backlogs.hops[share.port] == before && rest.backlog > 0) {
            Ingress& own = ingress_[backlogs.queues[share.port].slot];
            if (std::exchange(own.lastFedAt, hop) != hop) {
                fed_.push_back(share.port);
            }
            own.backlog += rest.backlog * share.fraction;
            own.standing += rest.standing * share.fraction;
            own.draining += nicRate / path.nicFraction * share.fraction / volume;
            own.trafficClass = nicRate < own.nicRate ? path.trafficClass : own.trafficClass;
            own.nicRate = std::min(own.nicRate, nicRate);
        }
    }
}

void Pauses::fillSwitches(const Backlogs& backlogs) {
    std::ranges::sort(fed_);
    struct Switch {
        double ports = 0;
        double pausedPorts = 0;
        double pausedRate = 0;
    };
    std::unordered_map<VertexId, Switch> switches;
    for (const PortId port : fed_) {
        const Heads heads = network_.headsOf(port);
        switches[heads.id].ports += heads.linksEach;
    }
    for (const PortId port : fed_) {
        Ingress& own = ingress_[backlogs.queues[port].slot];
        const Heads heads = network_.headsOf(port);
        Switch& next = switches[heads.id];
        const double feeding = next.ports;
        const double links = network_.linksIn(port);
        const double part = links / feeding;
        if (own.spilled == 0 && own.backlog > rules_.limit(feeding) * part * QueueRules::limitMargin) {
            const double held = rules_.held(feeding) * part;
            own.spilled = 1 - held / own.backlog;
            own.standingSpilled = std::max(0.0, 1 - held / std::max(1.0, own.standing));
            lengths_ += links * (own.backlog - held) / own.draining;
            pausedLinks_ += links;
            paused_.push_back(port);
            isPaused_[port] = true;
            next.pausedPorts += heads.linksEach;
            next.pausedRate += own.draining / links * heads.linksEach;
        }
    }
    for (const PortId port : std::span(fed_).first(rules_.sharesByPort ? fed_.size() : 0)) {
        if (Ingress& own = ingress_[backlogs.queues[port].slot]; own.spilled > 0) {
            const Switch& next = switches[network_.headsOf(port).id];
            const double portRate = own.draining / network_.linksIn(port);
            // The packet engine shows a share half way between an equal one for each port and for each flow.
            own.squeeze =
                std::min(own.squeeze,
                         next.pausedPorts > 0 ? std::sqrt(next.pausedRate / next.pausedPorts / portRate) : 1);
        }
    }
}

void Pauses::moveUpstream(Backlogs& backlogs, std::size_t index, int hop) {
    const Backlogs::Path& path = backlogs.paths[index];
    Remainder& rest = remainders_[index];
    const int before = backlogs.hopBefore(path, hop);
    double fractions = 0;
    double spilled = 0;
    double standingSpilled = 0;
    for (const Share& share : path.shares) {
        if (const Backlogs::Queue& queue = backlogs.queues[share.port]; backlogs.hops[share.port] == before) {
            fractions += share.fraction;
            spilled += share.fraction * ingress_[queue.slot].spilled;
            standingSpilled += share.fraction * ingress_[queue.slot].standingSpilled;
        }
    }
    if (spilled <= 0) {
        rest.hop = 0;
        return;
    }
    rest = {before, rest.backlog * spilled / fractions, rest.standing * standingSpilled / fractions};
    for (const Share& share : path.shares) {
        Backlogs::Queue& queue = backlogs.queues[share.port];
        if (backlogs.hops[share.port] == hop) {
            queue.standing = std::max(0.0, queue.standing - rest.standing * share.fraction);
        } else if (backlogs.hops[share.port] == before && isPaused_[share.port]) {
            queue.standing += rest.standing * share.fraction;
            queue.unchecked += rest.backlog * share.fraction;
            queue.trafficClass = path.trafficClass;
        }
    }
}

double Pauses::maxRateOf(const Backlogs& backlogs, const Backlogs::Path& path) const {
    double most = std::numeric_limits<double>::infinity();
    for (const Share& share : path.shares) {
        if (!isPaused_[share.port]) {
            continue;
        }
        if (const Ingress& own = ingress_[backlogs.queues[share.port].slot];
            own.trafficClass == path.trafficClass) {
            most = std::min(most, own.nicRate / path.nicFraction * (path.bottleneck == 0 ? own.squeeze : 1));
        }
    }
    return most;
}

} // namespace stallscope
