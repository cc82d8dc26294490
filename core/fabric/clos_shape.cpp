#include "core/fabric/clos_shape.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

std::uint32_t uplinksFor(std::uint32_t downlinks, double oversubscription) {
    return std::max(1U, static_cast<std::uint32_t>(std::lround(downlinks / oversubscription)));
}

bool hasPods(const FabricSpec& spec, std::uint32_t leaves) {
    if (!spec.hasRails()) {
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
    : gpus(spec.gpus), gpusPerNode(spec.gpusPerNode), nicsPerNode(spec.nicsInNode()),
      nodes(divideRoundingUp(gpus, gpusPerNode)), nics(nicOf(gpus - 1) + 1),
      rails(spec.hasRails() ? nicsPerNode : 0), planes(spec.planes), nicsPerLeaf(spec.nicsPerLeaf) {
    std::uint32_t leavesInPlane = divideRoundingUp(nics, nicsPerLeaf);
    if (rails > 0) {
        const std::uint32_t fullGroups = (nodes - 1) / nicsPerLeaf;
        leavesInPlane = fullGroups * rails + std::min(rails, nics - fullGroups * nicsPerLeaf * rails);
    }
    const bool railsStandApart = spec.topology == Topology::RailOnly;
    leaves = leavesInPlane * planes;
    copies = planes * (railsStandApart ? std::max(rails, 1U) : 1);

    const std::uint32_t leavesInCopy = divideRoundingUp(leaves, copies);
    leavesPerPod = leavesInCopy;
    if (hasPods(spec, leavesInCopy)) {
        leavesPerPod = spec.leavesPerPod ? *spec.leavesPerPod
                                         : usualPodSize(spec, leavesInCopy, railsStandApart ? 0 : rails);
    }
    pods = divideRoundingUp(leavesInCopy, leavesPerPod) * copies;
    if (leavesInCopy > 1) {
        uplinks = uplinksFor(nicsPerLeaf, spec.oversubscription);
        spinesPerPod = std::min<std::uint32_t>(uplinks, spec.spines.value_or(uplinks));
    }
    if (pods > copies) {
        coresPerGroup = uplinksFor(leavesPerPod, spec.coreOversubscription);
    }
}

std::uint64_t ClosShape::linkCount() const {
    return std::uint64_t{nics} * planes +
           std::uint64_t{uplinks} * (leaves + std::uint64_t{pods} * coresPerGroup);
}

} // namespace stallscope
