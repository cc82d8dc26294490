#pragma once

#include "core/study/result.h"

namespace stallscope {

/// Suspects come from the first run, and most figures from all. Where that run is far from the mean, this
/// says so: "That run is 24% longer than the mean." Else it is empty.
std::string howFirstRunStandsOut(const JobResult& job);

} // namespace stallscope
