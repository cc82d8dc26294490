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

/// Simulates failures, checkpoints and restarts on top of each run's steps, and fills in `result`. Gives each
/// run's JCT over the time of its steps, which is unset for one that has no steps or gets nowhere.
std::vector<std::optional<double>> simulateWholeRuns(const Experiment& experiment, std::size_t job,
                                                     std::span<const std::optional<RunSteps>> runs,
                                                     AvailabilityResult& result);

} // namespace stallscope
