#pragma once

#include "core/flow/job_timer.h"
#include "core/flow/run_record.h"
#include "core/flow/shared_play.h"

namespace stallscope {

/// The flow engine. It plays runs of one experiment and keeps its memory between them, so each thread needs
/// its own. A run's record depends on its number alone. Every call throws Cancelled when stopped, and
/// InputError where a job's GPUs can talk in no run.
class RunPlayer {
public:
    explicit RunPlayer(const Experiment& experiment, const std::stop_token& stop = {})
        : experiment_(experiment), timer_(experiment, stop), fluid_(stop), steps_(stop) {}

    RunRecord play(int run);
    /// By job, a step or request without loss, jitter, faults, collisions or other jobs, with any random
    /// placement left undrawn.
    std::vector<Seconds> idealSteps();

    // Of the run last played.
    std::span<const JobTiming> timings() const { return timings_; }
    const Network& network() const { return impaired_ ? *impaired_ : experiment_.network; }
    std::span<const PlacedFault> faults() const { return faults_; }
    /// The queues that paused or overflowed only because jobs met.
    const QueueMarks& sharedMarks() const { return sharedMarks_; }
    /// By job. Only inference has one.
    std::span<const Background> meanLoads() const { return meanLoads_; }

private:
    Conditions fullConditions() const;
    void timeJobs(RandomKey key, bool withCauses);
    std::optional<double> quietStepUnder(std::size_t job, const Conditions& conditions, RandomKey key);
    QuietSteps findCauses(std::size_t job, RandomKey key);
    void addUpsets(std::size_t job, RandomKey key);
    void playTraining(std::size_t job, int run, JobRun& own);
    void shareNetwork(RandomKey key, RunRecord& record);
    void playInference(RandomKey key, RunRecord& record) const;

    const Experiment& experiment_;
    JobTimer timer_;
    FluidNetwork fluid_;
    StepPlayer steps_;
    std::vector<PlacedFault> faults_;
    std::optional<Network> impaired_;
    std::vector<JobTiming> timings_;
    std::vector<std::optional<QuietSteps>> causes_;
    std::vector<Background> meanLoads_;
    JobTiming scratch_;
    QueueMarks sharedMarks_;
    bool timingsHoldForAllRuns_ = false;
};

} // namespace stallscope
