#pragma once

#include "core/flow/step/run_record.h"
#include "core/run/experiment.h"
#include "core/study/result.h"

namespace stallscope {

/// What the components under a job do to it, by the first run. Unset for a job without random failures.
std::optional<FailureRates> failureRatesOf(const Experiment& experiment, std::size_t job,
                                           const JobRun& firstRun, std::span<const GpuId> gpus,
                                           const LinkLoads& loads);

/// One run's steps. The hazard is that of running out of retries in one of them.
struct RunSteps {
    Seconds meanStep{};
    double fatalHazard = 0;
};

/// A run's JCT over the time of its steps, for each equally likely draw of its failures. Empty for a run that
/// has no steps or gets nowhere.
using Stretches = std::vector<double>;

/// Simulates failures, checkpoints and restarts on top of each run's steps, and fills in `result`.
std::vector<Stretches> simulateWholeRuns(const Experiment& experiment, std::size_t job,
                                         std::span<const std::optional<RunSteps>> runs,
                                         AvailabilityResult& result);

} // namespace stallscope
