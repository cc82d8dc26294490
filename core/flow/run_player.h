#pragma once

#include "core/flow/run_record.h"
#include "core/flow/stage_timer.h"
#include "core/flow/step_player.h"

namespace stallscope {

/// The flow engine. It plays runs of one experiment and keeps its memory between them, so each thread needs
/// its own. A run's record depends on its number alone. Every call throws Cancelled when stopped.
class RunPlayer {
public:
    explicit RunPlayer(const Experiment& experiment, const std::stop_token& stop = {})
        : experiment_(experiment), timer_(stop), fluid_(stop), steps_(stop) {}

    RunRecord play(int run);
    /// By job, a step without loss, jitter, faults, collisions or other jobs, with any random placement left
    /// undrawn.
    std::vector<Seconds> idealSteps();

    /// Of the run last played, by job.
    std::span<const JobTiming> timings() const { return timings_; }
    const Network& network() const { return experiment_.network; }

private:
    void timeJobs(const Network& network, std::vector<std::vector<GpuId>> placed, RandomKey key);
    void shareNetwork(RandomKey key, RunRecord& record);

    const Experiment& experiment_;
    StageTimer timer_;
    FluidNetwork fluid_;
    StepPlayer steps_;
    std::vector<JobTiming> timings_;
    std::vector<StepOutcome> quietSteps_;
    bool timingsHoldForAllRuns_ = false;
};

} // namespace stallscope
