#pragma once

#include "core/scenario/scenario.h"

namespace stallscope {

/// How many GPUs each job gets. Jobs that give no size share what the others leave.
std::vector<int> jobSizes(const Scenario& scenario);

/// The job's own name, or "job 2" counted from 1.
std::string jobName(const Scenario& scenario, std::size_t job);

/// Whole nodes where there are enough, so that a job does not straddle one needlessly.
int inWholeNodes(int gpus, const FabricSpec& fabric);

} // namespace stallscope
