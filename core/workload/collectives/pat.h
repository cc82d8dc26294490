#pragma once

#include "core/workload/collectives/collectives.h"

namespace stallscope {

/// NCCL's parallel aggregated trees (Jeaugey, 2025), for any number of ranks. In an all-gather each rank
/// sends to the one 2^i ahead, the farthest first and with the fewest shards. A reduce-scatter runs that
/// backwards.
Schedule patSchedule(const CollectiveSpec& collective, const RankLayout& layout,
                     std::span<const Group> groups, const Tuning& tuning);

} // namespace stallscope
