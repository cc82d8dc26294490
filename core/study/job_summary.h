#pragma once

#include "core/flow/run_player.h"
#include "core/study/result.h"

namespace stallscope {

/// What is known of a job from the first run alone: its GPUs and its traffic.
JobResult outlineJob(const Experiment& experiment, std::size_t job, const JobTiming& firstRun);

/// Fills in the figures that come from many runs.
void summarizeJob(const Experiment& experiment, std::size_t job, std::span<const JobRun* const> runs,
                  JobResult& result);

} // namespace stallscope
