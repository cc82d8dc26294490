#include "core/run/flapping_links.h"

#include <algorithm>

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

void FlappingLinks::addUse(std::span<const Share> shares, double share, std::span<LinkFlap> flaps) const {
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
    }
}

} // namespace stallscope
