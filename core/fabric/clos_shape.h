#pragma once

#include "core/base/ids.h"
#include "core/scenario/scenario.h"

#include <cstdint>

namespace stallscope {

/// The arithmetic of a generated fabric: how many of everything there are, and where each is numbered.
/// A leaf's uplinks are its *lanes*; lane u leads to spine u mod spinesPerPod of the leaf's pod. With three
/// tiers each lane goes on to every core of that spine's group, so parallel cables stay parallel.
struct ClosShape {
    explicit ClosShape(const FabricSpec& spec);

    std::uint32_t gpus = 0;
    std::uint32_t gpusPerNode = 0;
    std::uint32_t nodes = 0;
    std::uint32_t rails = 0; ///< 0 without rails
    std::uint32_t nicsPerLeaf = 0;
    std::uint32_t leaves = 0;
    std::uint32_t leavesPerPod = 0;
    std::uint32_t pods = 0;  ///< 1 below three tiers
    std::uint32_t lanes = 0; ///< 0 when one leaf holds everything
    std::uint32_t spinesPerPod = 0;
    std::uint32_t coresPerGroup = 0; ///< 0 below three tiers

    std::uint32_t spines() const { return pods * spinesPerPod; }
    std::uint32_t cores() const { return spinesPerPod * coresPerGroup; }
    int tiers() const { return 1 + (lanes > 0 ? 1 : 0) + (coresPerGroup > 0 ? 1 : 0); }
    std::uint64_t linkCount() const;

    std::uint32_t nodeOf(GpuId gpu) const { return gpu / gpusPerNode; }
    /// Which of its node's NICs a GPU uses.
    std::uint32_t railOf(GpuId gpu) const { return gpu % gpusPerNode; }
    std::uint32_t leafOf(GpuId gpu) const {
        return rails > 0 ? nodeOf(gpu) / nicsPerLeaf * rails + railOf(gpu) : gpu / nicsPerLeaf;
    }
    std::uint32_t podOf(std::uint32_t leaf) const { return leaf / leavesPerPod; }

    LinkId leafLink(std::uint32_t leaf, std::uint32_t lane) const { return gpus + leaf * lanes + lane; }
    LinkId coreLink(std::uint32_t pod, std::uint32_t lane, std::uint32_t core) const {
        return leafLink(leaves, 0) + (pod * lanes + lane) * coresPerGroup + core;
    }
};

} // namespace stallscope
