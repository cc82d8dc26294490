#include "core/flow/upsets.h"

#include "core/flow/recovery.h"

#include <cmath>

namespace stallscope {
namespace {

/// True when the lower end of each link has another way up that works.
bool canBeAvoided(const Network& network, const PlacedFault& fault) {
    const Fabric& fabric = network.fabric();
    if (fault.vertex != noId && fabric.vertices()[fault.vertex].tier != Tier::Leaf) {
        return fabric.count(fabric.vertices()[fault.vertex].tier) > 1;
    }
    return std::ranges::all_of(fault.links, [&](LinkId link) {
        const VertexId lower = fabric.links()[link].lower;
        return lower == fault.vertex || std::ranges::any_of(fabric.linksAt(lower), [&](LinkId other) {
                   return fabric.links()[other].lower == lower && network.capacityOf(other) > 0 &&
                          std::ranges::count(fault.links, other) == 0;
               });
    });
}

} // namespace

Upsets::Upsets(const TransportSpec& transport, double period)
    : period_(period), timeout_(packetTimeout(transport).count()), retries_(transport.retries) {}

void Upsets::addPause(Rank rank, const FaultSpec& fault) {
    pauses_.push_back(
        {rank, -std::log1p(-std::min(fault.chance.value, 1 - 1e-15)), Seconds{fault.pause}.count()});
    pauseHazard_ += pauses_.back().hazard;
}

void Upsets::addFlap(const Flap& flap) {
    if (flap.busyShare > 0) {
        flaps_.push_back(flap);
        flapHazard_ += hazardOf(flap);
        lossHazard_ += flap.perSecond * period_ * chanceDarkerThan(flap, 0);
        fatalHazard_ += flap.perSecond * period_ * survivedSpan(flap).first;
    }
}

/// A flap that begins while the job computes is partly over when the job next sends.
double Upsets::chanceDarkerThan(const Flap& flap, double time) const {
    if (time >= flap.dark) {
        return 0;
    }
    const double busy = std::min(flap.busyShare, 1.0);
    return std::min(1.0, busy + (flap.dark - time) / period_);
}

std::pair<double, double> Upsets::survivedSpan(const Flap& flap) const {
    return {chanceDarkerThan(flap, retries_ * timeout_), flap.detourLoss > 0 ? 1 : chanceDarkerThan(flap, 0)};
}

double Upsets::hazardOf(const Flap& flap) const {
    const std::pair<double, double> span = survivedSpan(flap);
    return flap.perSecond * period_ * (span.second - span.first);
}

double Upsets::delayStarts(const MishapDraw& draw, std::span<double> clock) const {
    double longest = 0;
    double arrival = draw.firstArrival[indexOf(Mishap::Pause)];
    RandomStream random(draw.key / Purpose::Faults / indexOf(Mishap::Pause));
    for (const Pause& pause : std::span(pauses_).first(arrival < pauseHazard_ ? pauses_.size() : 0)) {
        if (arrival >= pause.hazard) {
            arrival -= pause.hazard;
            continue;
        }
        clock[pause.rank] += pause.length;
        longest = std::max(longest, clock[pause.rank]);
        arrival = random.exponential();
    }
    return longest;
}

Upsets::FlapCost Upsets::drawFlaps(const MishapDraw& draw) const {
    // A step that is hours long meets more flaps than are worth drawing.
    constexpr double mostDrawn = 64;
    FlapCost cost;
    double arrival = draw.firstArrival[indexOf(Mishap::Flap)];
    RandomStream random(draw.key / Purpose::Faults / indexOf(Mishap::Flap));
    for (const Flap& flap : std::span(flaps_).first(arrival < flapHazard_ ? flaps_.size() : 0)) {
        const double hazard = hazardOf(flap);
        if (arrival >= hazard) {
            arrival -= hazard;
            continue;
        }
        const double count = 1 + random.poisson(hazard - arrival);
        const double drawn = std::min(count, mostDrawn);
        const std::pair<double, double> span = survivedSpan(flap);
        for (int at = 0; at < static_cast<int>(drawn); ++at) {
            const double chance = span.first + random.uniform() * (span.second - span.first);
            const double dark = std::max(0.0, flap.dark - std::max(0.0, chance - flap.busyShare) * period_);
            const double stall = std::ceil(dark / timeout_) * timeout_;
            const double detour = std::max(0.0, flap.outage - (flap.dark - dark) - stall) * flap.detourLoss;
            cost.delay += count / drawn * (stall + detour);
            cost.stalls += dark > 0 ? count / drawn : 0;
        }
        arrival = random.exponential();
    }
    return cost;
}

FlappingLinks::FlappingLinks(const Network& network, std::span<const PlacedFault> faults) {
    for (const PlacedFault& fault : faults) {
        if (fault.spec.kind != FaultKind::FlappingOptic) {
            continue;
        }
        const bool isAvoided = fault.spec.reroute < fault.spec.outage && canBeAvoided(network, fault);
        mayFlap_.resize(network.capacities().size() / 2);
        for (const LinkId link : fault.links) {
            for (const LinkId id : {link, network.poolOf(link)}) {
                if (id != noId && network.capacityOf(link) > 0) {
                    mayFlap_[id] = true;
                    flapsOn_.emplace(id, flaps_.size());
                }
            }
            if (isAvoided) {
                avoided_.push_back({link, 0});
            }
        }
        flaps_.push_back({fault.spec.flapsPerHour / 3600,
                          Seconds{isAvoided ? fault.spec.reroute : fault.spec.outage}.count(),
                          Seconds{fault.spec.outage}.count()});
    }
}

void FlappingLinks::addUse(std::span<const Share> shares, double share, std::span<Upsets::Flap> flaps) const {
    std::vector<bool> isCrossed(flaps_.size());
    for (const Share& used : shares.first(empty() ? 0 : shares.size())) {
        if (mayFlap_[linkOf(used.channel)]) {
            const auto found = flapsOn_.equal_range(linkOf(used.channel));
            std::for_each(found.first, found.second,
                          [&](const auto& entry) { isCrossed[entry.second] = true; });
        }
    }
    for (std::size_t flap = 0; flap < flaps.size(); ++flap) {
        flaps[flap].busyShare += isCrossed[flap] ? share : 0;
    }
}

} // namespace stallscope
