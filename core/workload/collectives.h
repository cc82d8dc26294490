#pragma once

#include "core/scenario/scenario.h"
#include "core/workload/rank_layout.h"

namespace stallscope {

/// Compiles one step of a job.
JobPlan planJob(const JobSpec& job, const RankLayout& layout);

} // namespace stallscope
