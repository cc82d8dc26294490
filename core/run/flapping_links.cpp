#include "core/run/flapping_links.h"

#include "core/transport/wire.h"

#include <algorithm>

namespace stallscope {
namespace {

/// True when the lower end of each link has another way up that works.
bool canBeAvoided(const PlacedFault& fault, const Fabric& fabric, const std::function<bool(LinkId)>& works) {
    if (fault.vertex != noId && fabric.vertices()[fault.vertex].tier != Tier::Leaf) {
        return fabric.count(fabric.vertices()[fault.vertex].tier) > 1;
    }
    return std::ranges::all_of(fault.links, [&](LinkId link) {
        const VertexId lower = fabric.links()[link].lower;
        return lower == fault.vertex || std::ranges::any_of(fabric.linksAt(lower), [&](LinkId other) {
                   return fabric.links()[other].lower == lower && works(other) &&
                          std::ranges::count(fault.links, other) == 0;
               });
    });
}

} // namespace

LinkFlap flapAt(FlapPlace place, const FaultSpec& fault, const Scenario& scenario) {
    const TransportSpec& transport = scenario.transport;
    const bool canLeave = place.hasOtherPath && (!place.isAtNic || transport.planeFailover);
    const Seconds reroute = place.isAtNic ? transport.failoverTime.value_or(fault.reroute) : fault.reroute;
    LinkFlap flap{.perSecond = fault.flapsPerHour / 3600, .outage = Seconds{fault.outage}.count()};
    flap.rerouteTime = flap.outage;
    if (canLeave && reroute < fault.outage) {
        flap.rerouteTime = reroute.count();
        flap.end = place.isAtNic ? FlapEnd::PlaneFailover : FlapEnd::Rerouted;
    }
    flap.blackHoleTime = flap.rerouteTime;
    // A NIC has a queue pair for each plane, which loses all its packets with the plane's link.
    flap.isSprayedOver = place.hasOtherPath && !place.isAtNic && scenario.routing.reordersPackets() &&
                         scenario.protocol() != Protocol::GoBackN;
    if (const double noticed = flap.isSprayedOver ? 0 : packetTimeout(transport).count();
        canLeave && scenario.retiresPaths() && noticed < flap.blackHoleTime) {
        flap.blackHoleTime = noticed;
        flap.end = FlapEnd::PathRetired;
        // The link is back for half a probe interval before a probe finds that out.
        flap.outage += Seconds{transport.probeInterval}.count() / 2;
    }
    return flap;
}

LinkFlap flapOf(const PlacedFault& fault, const Fabric& fabric, const Scenario& scenario,
                const std::function<bool(LinkId)>& works) {
    const bool isAtNic = std::ranges::any_of(
        fault.links, [&](LinkId link) { return fabric.links()[link].lower < fabric.gpuCount(); });
    return flapAt({isAtNic, canBeAvoided(fault, fabric, works)}, fault.spec, scenario);
}

FlappingLinks::FlappingLinks(const Network& network, std::span<const PlacedFault> faults,
                             const Scenario& scenario) {
    const Fabric& fabric = network.fabric();
    for (const PlacedFault& fault : faults) {
        if (fault.spec.kind != FaultKind::FlappingOptic) {
            continue;
        }
        const LinkFlap flap =
            flapOf(fault, fabric, scenario, [&](LinkId link) { return network.capacityOf(link) > 0; });
        mayFlap_.resize(network.capacities().size() / 2);
        for (const LinkId link : fault.links) {
            for (const LinkId id : {link, network.poolOf(link)}) {
                if (id != noId && network.capacityOf(link) > 0) {
                    mayFlap_[id] = true;
                    flapsOn_.emplace(id, flaps_.size());
                }
            }
            if (flap.end != FlapEnd::LinkReturns) {
                avoided_.push_back({link, 0});
            }
            if (flap.isSprayedOver && flap.blackHoleTime > 0) {
                sprayedOver_.push_back({link, 1, 1});
            }
        }
        flaps_.push_back(flap);
    }
}

void FlappingLinks::addUse(std::span<const Share> shares, double share, double bursts,
                           std::span<LinkFlap> flaps) const {
    std::vector<bool> isCrossed(flaps_.size());
    for (const Share& used : shares.first(empty() ? 0 : shares.size())) {
        if (mayFlap_[linkOf(used.port)]) {
            const auto found = flapsOn_.equal_range(linkOf(used.port));
            std::for_each(found.first, found.second,
                          [&](const auto& entry) { isCrossed[entry.second] = true; });
        }
    }
    for (std::size_t flap = 0; flap < flaps.size(); ++flap) {
        flaps[flap].busyShare += isCrossed[flap] ? share : 0;
        flaps[flap].bursts = std::max(flaps[flap].bursts, isCrossed[flap] ? bursts : 1);
    }
}

} // namespace stallscope
