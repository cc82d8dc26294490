#pragma once

#include "core/flow/run_record.h"
#include "core/flow/step_player.h"

namespace stallscope {

/// Nanoseconds to play one step, roughly.
double stepCost(const CompiledJob& job, const JobTiming& timing);

/// Plays a few of a job's steps, as many as a fixed work budget allows, and fills in `run`.
void sampleSteps(const CompiledJob& job, const JobTiming& timing, std::int64_t steps, RandomKey key,
                 StepPlayer& player, JobRun& run);

} // namespace stallscope
