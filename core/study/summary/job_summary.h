#pragma once

#include "core/flow/flow_engine.h"
#include "core/study/result.h"

namespace stallscope {

/// Fills in the figures that come from many runs. `result` has its GPUs and its ideal step already.
void summarizeJob(const Experiment& experiment, std::size_t job, std::span<const JobRun* const> runs,
                  JobResult& result);

} // namespace stallscope
