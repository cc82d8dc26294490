#pragma once

#include "core/flow/stage_timer.h"
#include "core/flow/step_player.h"

namespace stallscope {

/// What the jobs meet in one run. Leaving parts out shows what each costs.
struct Conditions {
    const Network* network = nullptr;
    std::span<const PlacedFault> faults;
    bool reorders = false;
    bool congests = false;
    bool loses = false;
};

/// Finds a job's timing: routes all its stages, and plays its quiet step.
class JobTimer {
public:
    JobTimer(const Experiment& experiment, const std::stop_token& stop)
        : experiment_(experiment), stop_(stop), fluid_(stop), stages_(fluid_, stop), passes_(stop),
          steps_(stop) {}
    JobTimer(const JobTimer&) = delete;
    JobTimer& operator=(const JobTimer&) = delete;

    /// `timing.gpus` must be set, and the faults must outlive it. Throws Unreachable.
    void time(std::size_t job, const Conditions& conditions, RandomKey runKey, JobTiming& timing);

private:
    void playQuietStep(const CompiledJob& job, std::span<const double> capacities, Congestion* congestion,
                       JobTiming& timing);

    void findCleanPasses(const JobPlan& plan, JobTiming& timing);
    double busiestLinkTime(const JobPlan& plan, const JobTiming& timing, std::span<const double> capacities);

    const Experiment& experiment_;
    std::stop_token stop_;
    ChannelTally bytes_;
    FluidNetwork fluid_;
    StageTimer stages_;
    StagePlayer passes_;
    StepPlayer steps_;
};

} // namespace stallscope
