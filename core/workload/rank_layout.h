#pragma once

#include "core/fabric/fabric.h"
#include "core/workload/plan.h"

#include <span>
#include <vector>

namespace stallscope {

/// Which of a job's ranks share NVLink or a rail, and so how one reaches another.
class RankLayout {
public:
    RankLayout(const Scenario& scenario, const Fabric& fabric, std::span<const GpuId> gpus);

    std::uint32_t ranks() const { return static_cast<std::uint32_t>(gpus_.size()); }
    std::uint32_t nodeOf(Rank rank) const { return gpus_[rank] / gpusPerNode_; }
    /// Which of its node's NICs a rank uses.
    std::uint32_t railOf(Rank rank) const { return gpus_[rank] % gpusPerNode_; }
    std::uint32_t railCount() const { return gpusPerNode_; }
    /// True when a sender reaches the receiver's rail over NVLink first (NCCL's PXN).
    bool relays() const { return relays_; }

    /// The rank whose NIC sends from `from` towards a rail. Only a job's own GPUs relay for it.
    Rank exitTowards(Rank from, std::uint32_t rail) const;
    Connection connect(Rank from, Rank to) const;
    /// Orders ranks by node, nodes and ranks each as they first appear.
    Group group(std::span<const Rank> ranks) const;

private:
    std::vector<GpuId> gpus_;
    std::vector<Rank> rankOfGpu_;
    std::uint32_t gpusPerNode_;
    bool relays_;
};

} // namespace stallscope
