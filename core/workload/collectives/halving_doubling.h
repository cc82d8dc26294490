#pragma once

#include "core/workload/collectives/collectives.h"

namespace stallscope {

/// Reduce-scatter by recursive halving, all-gather by recursive doubling, and all-reduce as both in turn
/// (Thakur, Rabenseifner and Gropp, 2005). The largest halves go to the nearest ranks. Ranks beyond a power
/// of two hand their data to a neighbour first, and get the result back last.
Schedule halvingDoubling(const CollectiveSpec& collective, const RankLayout& layout,
                         const std::vector<std::vector<Rank>>& groups);

} // namespace stallscope
