#pragma once

#include "core/workload/rank_layout.h"

namespace stallscope {

/// A collective's phases, and the order in which they are executed.
struct Schedule {
    std::vector<Phase> phases;
    std::vector<std::uint32_t> order;

    /// Appends a phase unless it sends nothing.
    void add(Phase phase);
};

/// Ranks `stride` apart, `size` to a group, out of the first `ranks`. The last groups may be smaller.
std::vector<std::vector<Rank>> stridedGroups(std::uint32_t ranks, std::uint32_t size, std::uint32_t stride);

/// The collective in all groups at once. Trees and chains move it in pieces of at most `chunk`.
Schedule scheduleCollective(const CollectiveSpec& collective, const RankLayout& layout,
                            const std::vector<std::vector<Rank>>& groups, Bytes chunk);

/// From nccl-tests' doc/PERFORMANCE.md. An incast's is what the receiver's link carries.
double busFactor(CollectiveKind kind, double ranks);

} // namespace stallscope
