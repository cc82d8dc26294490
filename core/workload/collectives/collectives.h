#pragma once

#include "core/workload/library/tuning.h"
#include "core/workload/rank_layout.h"

namespace stallscope {

/// A collective's phases, and the order in which they are executed.
struct Schedule {
    std::vector<Phase> phases;
    std::vector<std::uint32_t> order;
    /// True where one phase stands for several rounds, to bound the cost.
    bool mergesRounds = false;

    /// Appends a phase unless it sends nothing.
    void add(Phase phase);
};

/// Ranks `stride` apart, `size` to a group, out of the first `ranks`. The last groups may be smaller.
std::vector<std::vector<Rank>> stridedGroups(std::uint32_t ranks, std::uint32_t size, std::uint32_t stride);

/// The collective in all groups at once, as the library has tuned it. `byNode` holds the same groups.
Schedule scheduleCollective(const CollectiveSpec& collective, const RankLayout& layout,
                            const std::vector<std::vector<Rank>>& groups, std::vector<Group> byNode,
                            const Tuning& tuning);

/// From nccl-tests' doc/PERFORMANCE.md. An incast's is what the receiver's link carries.
double busFactor(CollectiveKind kind, double ranks);

} // namespace stallscope
