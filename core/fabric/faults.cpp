#include "core/fabric/faults.h"

#include "core/base/text.h"
#include "core/scenario/fault_types.h"

#include <set>

namespace stallscope {
namespace {

void addCablesOf(PlacedFault& fault, const Fabric& fabric, VertexId vertex) {
    for (const LinkId link : fabric.linksAt(vertex)) {
        if (std::ranges::count(fault.links, link) == 0) {
            fault.links.push_back(link);
        }
    }
}

PlacedFault atGpus(PlacedFault fault, const Fabric& fabric, std::vector<GpuId> gpus) {
    // One that does nothing to a link hits the GPUs themselves, and not their cables.
    if (typeOf(fault.spec.kind).health == nullptr && !canAffect(fault.spec.kind, PlaceKind::Link)) {
        fault.gpus = std::move(gpus);
        return fault;
    }
    for (const GpuId gpu : gpus) {
        addCablesOf(fault, fabric, fabric.nicOwner(gpu));
    }
    return fault;
}

PlacedFault atVertex(PlacedFault fault, const Fabric& fabric, VertexId vertex) {
    fault.place = fabric.vertexName(vertex);
    if (vertex < fabric.gpuCount()) {
        return atGpus(std::move(fault), fabric, {vertex});
    }
    fault.vertex = vertex;
    addCablesOf(fault, fabric, vertex);
    return fault;
}

PlacedFault atLink(PlacedFault fault, const Fabric& fabric, LinkId link) {
    fault.place = fabric.linkName(link);
    fault.links = {link};
    return fault;
}

PlacedFault atName(PlacedFault fault, const Fabric& fabric) {
    const std::string name = fault.spec.at;
    if (const std::optional<LinkId> link = fabric.findLink(name)) {
        return atLink(std::move(fault), fabric, *link);
    }
    fault.place = foldedName(name);
    const std::optional<VertexId> vertex = fabric.findVertex(name);
    return vertex ? atVertex(std::move(fault), fabric, *vertex)
                  : atGpus(std::move(fault), fabric, fabric.findNode(name));
}

/// Up to `count` different numbers from `first` to before `end`. A larger count adds to a smaller one's.
std::set<std::uint32_t> drawDistinct(std::uint32_t first, std::uint32_t end, std::uint32_t count,
                                     RandomKey key) {
    std::set<std::uint32_t> drawn;
    for (RandomStream random(key); drawn.size() < std::min(count, end - first);) {
        drawn.insert(first + random.below(end - first));
    }
    return drawn;
}

void addRandom(std::vector<PlacedFault>& placed, const PlacedFault& fault, const Fabric& fabric,
               RandomKey key) {
    const FaultKind kind = fault.spec.kind;
    if (canAffect(kind, PlaceKind::Link)) {
        // NICs' cables are numbered first.
        const auto links = fabric.links();
        const auto firstUplink = std::ranges::partition_point(
            links, [&](const Link& link) { return link.lower < fabric.gpuCount(); });
        const auto first = static_cast<LinkId>(kind == FaultKind::LinkDown ? firstUplink - links.begin() : 0);
        for (const LinkId link :
             drawDistinct(first, static_cast<LinkId>(links.size()), fault.spec.count, key)) {
            placed.push_back(atLink(fault, fabric, link));
        }
        return;
    }
    const bool isSwitch = kind == FaultKind::SwitchDown;
    const VertexId first = isSwitch ? fabric.vertexOf(Tier::Spine, 0) : 0;
    const VertexId end = isSwitch ? static_cast<VertexId>(fabric.vertices().size()) : fabric.gpuCount();
    for (const VertexId vertex : drawDistinct(first, end, fault.spec.count, key)) {
        placed.push_back(atVertex(fault, fabric, vertex));
    }
}

} // namespace

std::vector<PlacedFault> placeFaults(const Fabric& fabric, const Scenario& scenario, RandomKey key) {
    std::vector<PlacedFault> placed;
    for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
        const PlacedFault fault{index, scenario.faults[index]};
        if (isRandom(fault.spec)) {
            addRandom(placed, fault, fabric, key / Purpose::Faults / index);
        } else {
            placed.push_back(atName(fault, fabric));
        }
    }
    std::erase_if(placed, [](const PlacedFault& fault) { return fault.gpus.empty() && fault.links.empty(); });
    return placed;
}

bool isRandom(const FaultSpec& fault) {
    return placeKindOf(fault.at) == PlaceKind::Random;
}

std::string faultName(FaultKind kind) {
    const std::string_view label = typeOf(kind).choice.label;
    return lowerCase(label.substr(0, 1)) + std::string(label.substr(1));
}

} // namespace stallscope
