#include "core/scenario/custom_fabric.h"

#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/scenario/parameter.h"

#include <numeric>

namespace stallscope {
namespace {

/// How many cables a GPU has, going by the first that has any.
int cablesOfFirstGpu(const CustomFabric& fabric) {
    VertexId first = noId;
    int cables = 1;
    for (const CustomFabric::Cables& link : fabric.links) {
        if (link.lower <= first) {
            cables = link.count + (link.lower == first ? cables : 0);
            first = link.lower;
        }
    }
    return first < fabric.gpuCount() ? cables : 1;
}

} // namespace

bool SharedFabric::operator==(const SharedFabric& other) const {
    return get() == other.get() || (*this && other && **this == *other);
}

std::uint32_t CustomFabric::gpuCount() const {
    return std::accumulate(nodes.begin(), nodes.end(), 0U,
                           [](std::uint32_t sum, const Node& node) { return sum + node.gpus; });
}

std::size_t CustomFabric::cableCount() const {
    return std::accumulate(links.begin(), links.end(), std::size_t{0},
                           [](std::size_t sum, const Cables& link) { return sum + link.count; });
}

int CustomFabric::tiers() const {
    return static_cast<int>(std::ranges::count_if(switches, [](const auto& tier) { return !tier.empty(); }));
}

void adoptCustomFabric(FabricSpec& spec, std::shared_ptr<const CustomFabric> fabric) {
    const auto mostPlanes = static_cast<int>(findSetting("fabric.planes").parameter->allowed.high);
    spec.topology = Topology::Custom;
    spec.gpus = static_cast<int>(fabric->gpuCount());
    spec.gpusPerNode = fabric->nodes.front().gpus;
    spec.planes = std::min(cablesOfFirstGpu(*fabric), mostPlanes);
    spec.nicsPerNode.reset();
    spec.scaleUpDomain.reset();
    spec.custom = {std::move(fabric)};
}

void validateCustomFabric(const FabricSpec& spec) {
    if ((spec.topology == Topology::Custom) != static_cast<bool>(spec.custom)) {
        throw InputError("fabric.topology",
                         spec.custom ? "a scenario with fabric.custom must have the topology custom"
                                     : "custom needs the fabric's cables; open or import a topology file");
    }
    if (!spec.custom) {
        return;
    }
    FabricSpec given = spec;
    adoptCustomFabric(given, spec.custom);
    for (const auto& [key, count] : {std::pair("fabric.gpus", &FabricSpec::gpus),
                                     std::pair("fabric.gpus_per_node", &FabricSpec::gpusPerNode),
                                     std::pair("fabric.planes", &FabricSpec::planes)}) {
        if (spec.*count != given.*count) {
            throw InputError(key, formatCount(spec.*count) + " is not allowed, as the custom fabric has " +
                                      formatCount(given.*count) + "; to use a part of it, set jobs.0.gpus");
        }
    }
    if (spec.nicsPerNode || spec.scaleUpDomain) {
        throw InputError(spec.nicsPerNode ? "fabric.nics_per_node" : "fabric.scale_up_domain",
                         "must be auto in a custom fabric");
    }
}

bool isSetByCustomFabric(std::string_view key) {
    constexpr std::array keys{"fabric.gpus",
                              "fabric.oversubscription",
                              "fabric.gpus_per_node",
                              "fabric.nics_per_node",
                              "fabric.scale_up_domain",
                              "fabric.planes",
                              "fabric.nics_per_leaf",
                              "fabric.spines",
                              "fabric.tiers",
                              "fabric.leaves_per_pod",
                              "fabric.core_oversubscription"};
    return std::ranges::find(keys, key) != keys.end();
}

} // namespace stallscope
