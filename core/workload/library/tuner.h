#pragma once

#include "core/workload/library/tuning.h"
#include "core/workload/rank_layout.h"

namespace stallscope {

/// Of the group with the most nodes, which the others wait for.
GroupSize measureWidestGroup(const RankLayout& layout, std::span<const Group> groups);

/// Why the algorithm cannot be used for this collective, in words that end a sentence. Empty where it can.
std::string whyUnavailable(const Scenario& scenario, Algorithm algorithm, CollectiveKind kind,
                           const GroupSize& group);

/// Chooses what is left on auto as NCCL does, by the least estimated time. A collective's own algorithm that
/// is unavailable becomes a ring. Shifts and incasts are plain transfers, to which the library adds nothing.
Tuning tune(const Scenario& scenario, const CollectiveSpec& collective, const GroupSize& group);

} // namespace stallscope
