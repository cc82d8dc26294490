#pragma once

#include "core/fabric/fabric.h"
#include "core/workload/plan.h"

namespace stallscope {

/// Which of a job's ranks share NVLink, a NIC or a rail, and so how one reaches another.
/// To a collective, all of an NVLink domain is one node.
class RankLayout {
public:
    RankLayout(const Scenario& scenario, const Fabric& fabric, std::span<const GpuId> gpus);

    std::uint32_t ranks() const { return static_cast<std::uint32_t>(locations_.size()); }
    std::uint32_t nodeOf(Rank rank) const { return locations_[rank].domain; }
    std::uint32_t serverOf(Rank rank) const { return locations_[rank].nic / rails_; }
    /// Which of its domain's NICs a rank uses.
    std::uint32_t nicOf(Rank rank) const { return locations_[rank].nic % nicsInDomain_; }
    std::uint32_t nicCount() const { return nicsInDomain_; }
    std::uint32_t railOf(Rank rank) const { return locations_[rank].rail; }
    std::uint32_t railCount() const { return rails_; }
    /// True when a sender reaches the receiver's rail over NVLink first (NCCL's PXN).
    bool relays() const { return relays_; }

    /// The rank whose NIC sends from `from` towards a rail. Only a job's own GPUs relay for it.
    Rank exitTowards(Rank from, std::uint32_t rail) const;
    Connection connect(Rank from, Rank to) const {
        if (nodeOf(from) == nodeOf(to)) {
            return {from, to};
        }
        return relays_ ? connectByRelay(from, to) : Connection{from, to, from, to};
    }
    /// Orders ranks by node, nodes and ranks each as they first appear.
    Group group(std::span<const Rank> ranks) const;
    std::vector<Group> groups(std::span<const std::vector<Rank>> lists) const;

private:
    struct Location {
        std::uint32_t domain = 0;
        std::uint32_t nic = 0; ///< counted through the whole fabric
        std::uint32_t rail = 0;
    };

    Connection connectByRelay(Rank from, Rank to) const;

    std::uint32_t rails_;
    std::uint32_t nicsInDomain_;
    bool relays_;
    bool railsStandApart_;
    std::vector<Location> locations_;
    std::vector<Rank> rankAtNic_;
};

} // namespace stallscope
