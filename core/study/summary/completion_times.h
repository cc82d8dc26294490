#pragma once

#include "core/base/distribution.h"
#include "core/base/statistics.h"
#include "core/flow/step/run_record.h"
#include "core/run/experiment.h"
#include "core/study/result.h"
#include "core/study/summary/availability_summary.h"

namespace stallscope {

struct CompletionTimes {
    /// In seconds, over the runs that finish.
    Distribution jct;
    Estimate mean;
    Estimate failedRuns;
    std::vector<SampledJob> sampledJobs;
    std::vector<std::optional<Seconds>> byRun;
};

/// Builds each run's whole job from its sampled steps: how many steps fall in each stratum is drawn exactly,
/// and their times come from the run itself or, in a long job, from the pool of all runs.
/// `withFailures` is by run, and empty for a job without random failures.
CompletionTimes findCompletionTimes(const Experiment& experiment, std::size_t job,
                                    std::span<const JobRun* const> runs,
                                    std::span<const Stretches> withFailures);

} // namespace stallscope
