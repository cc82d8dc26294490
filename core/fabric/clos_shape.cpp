#include "core/fabric/clos_shape.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

std::uint32_t uplinksFor(std::uint32_t downlinks, double oversubscription) {
    return std::max(1U, static_cast<std::uint32_t>(std::lround(downlinks / oversubscription)));
}

bool hasPods(const FabricSpec& spec, std::uint32_t leaves) {
    if (spec.topology != Topology::RailOptimized) {
        return spec.topology == Topology::FatTree;
    }
    return spec.tiers ? *spec.tiers == 3
                      : spec.leavesPerPod || leaves > static_cast<std::uint32_t>(spec.switchRadix);
}

/// Half the radix, but at least two pods, so that a small three-tier design still has three tiers.
/// With rails, a node's leaves stay in one pod.
std::uint32_t usualPodSize(const FabricSpec& spec, std::uint32_t leaves, std::uint32_t rails) {
    const std::uint32_t unit = std::max(1U, rails);
    const std::uint32_t half = divideRoundingUp(divideRoundingUp(leaves, unit), 2U);
    return unit * std::clamp(spec.switchRadix / 2 / unit, 1U, half);
}

} // namespace

ClosShape::ClosShape(const FabricSpec& spec)
    : gpus(spec.gpus), gpusPerNode(spec.gpusPerNode), nodes(divideRoundingUp(gpus, gpusPerNode)),
      rails(spec.topology == Topology::RailOptimized ? gpusPerNode : 0), nicsPerLeaf(spec.nicsPerLeaf) {
    if (rails > 0) {
        const std::uint32_t fullGroups = (nodes - 1) / nicsPerLeaf;
        leaves = fullGroups * rails + std::min(rails, gpus - fullGroups * nicsPerLeaf * gpusPerNode);
    } else {
        leaves = divideRoundingUp(gpus, nicsPerLeaf);
    }
    leavesPerPod = leaves;
    if (hasPods(spec, leaves)) {
        leavesPerPod = spec.leavesPerPod ? *spec.leavesPerPod : usualPodSize(spec, leaves, rails);
    }
    pods = divideRoundingUp(leaves, leavesPerPod);
    if (leaves > 1) {
        lanes = uplinksFor(nicsPerLeaf, spec.oversubscription);
        spinesPerPod = std::min<std::uint32_t>(lanes, spec.spines.value_or(lanes));
    }
    if (pods > 1) {
        coresPerGroup = uplinksFor(leavesPerPod, spec.coreOversubscription);
    }
}

std::uint64_t ClosShape::linkCount() const {
    return gpus + std::uint64_t{lanes} * (leaves + std::uint64_t{pods} * coresPerGroup);
}

} // namespace stallscope
