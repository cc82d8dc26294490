#pragma once

#include "core/base/ids.h"
#include "core/scenario/scenario.h"

namespace stallscope {

/// The arithmetic of a generated fabric: how many of everything there are, and where each is numbered.
///
/// A leaf's uplink u leads to spine u mod spinesPerPod of its pod. With three
/// tiers each uplink goes on to every core of that spine's group, so parallel cables stay parallel.
/// Planes, and the rails of a rail-only fabric, are *copies* of a Clos with no link between them. Leaves and
/// pods are numbered through all copies, the copy changing fastest.
struct ClosShape {
    explicit ClosShape(const FabricSpec& spec);

    std::uint32_t gpus = 0;
    std::uint32_t gpusPerNode = 0;
    std::uint32_t nicsPerNode = 0;
    std::uint32_t nodes = 0;
    std::uint32_t nics = 0;
    std::uint32_t rails = 0; ///< 0 without rails
    std::uint32_t planes = 0;
    std::uint32_t copies = 0;
    std::uint32_t nicsPerLeaf = 0;
    std::uint32_t leaves = 0;
    std::uint32_t leavesPerPod = 0;
    std::uint32_t pods = 0;    ///< one in each copy below three tiers
    std::uint32_t uplinks = 0; ///< 0 when one leaf holds all of a copy
    std::uint32_t spinesPerPod = 0;
    std::uint32_t coresPerGroup = 0; ///< 0 below three tiers

    std::uint32_t spines() const { return pods * spinesPerPod; }
    std::uint32_t cores() const { return copies * spinesPerPod * coresPerGroup; }
    std::uint64_t linkCount() const;

    std::uint32_t nodeOf(GpuId gpu) const { return gpu / gpusPerNode; }
    /// Which of its node's NICs a GPU uses.
    std::uint32_t railOf(GpuId gpu) const { return gpu % gpusPerNode * nicsPerNode / gpusPerNode; }
    std::uint32_t nicOf(GpuId gpu) const {
        return nicsPerNode == gpusPerNode ? gpu : nodeOf(gpu) * nicsPerNode + railOf(gpu);
    }
    /// The first of the GPUs that share a NIC. The cables end at its vertex.
    GpuId ownerOf(std::uint32_t nic) const {
        return nic / nicsPerNode * gpusPerNode +
               divideRoundingUp(nic % nicsPerNode * gpusPerNode, nicsPerNode);
    }
    std::uint32_t leafOf(GpuId gpu, std::uint32_t plane = 0) const {
        const std::uint32_t nic = nicOf(gpu);
        return (rails > 0 ? nic / rails / nicsPerLeaf * rails + nic % rails : nic / nicsPerLeaf) * planes +
               plane;
    }
    std::uint32_t podOf(std::uint32_t leaf) const {
        return copies == 1 ? leaf / leavesPerPod : leaf / copies / leavesPerPod * copies + leaf % copies;
    }

    LinkId hostLink(GpuId gpu, std::uint32_t plane = 0) const { return nicOf(gpu) * planes + plane; }
    LinkId leafLink(std::uint32_t leaf, std::uint32_t uplink) const {
        return nics * planes + leaf * uplinks + uplink;
    }
    LinkId coreLink(std::uint32_t pod, std::uint32_t uplink, std::uint32_t core) const {
        return leafLink(leaves, 0) + (pod * uplinks + uplink) * coresPerGroup + core;
    }
};

} // namespace stallscope
