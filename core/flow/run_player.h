#pragma once

#include "core/flow/run_setup.h"

#include <future>

namespace stallscope {

/// The flow engine. It plays runs of one experiment and keeps its memory between them, so each thread needs
/// its own. A run's record depends on its number alone.
class RunPlayer {
public:
    explicit RunPlayer(const Experiment& experiment, const std::stop_token& stop = {})
        : experiment_(experiment), stop_(stop), setup_(experiment, stop), fluid_(stop), steps_(stop) {}

    /// Throws Cancelled when stopped, and InputError where a job's GPUs can talk in no run. With `async`, a
    /// second thread finds the causes of slow steps meanwhile.
    RunRecord play(int run, std::launch causes = std::launch::deferred);

    // Of the run last played.
    const RunSetup& setup() const { return setup_; }
    /// The queues that paused or overflowed while the jobs were played together.
    const QueueMarks& sharedMarks() const { return sharedMarks_; }
    bool jobsMeetInQueues() const { return jobsMeetInQueues_; }
    const std::stop_token& stopToken() const { return stop_; }

private:
    void playTraining(std::size_t job, int run, JobRun& own);
    void shareNetwork(RandomKey key, RunRecord& record);
    void playInference(RandomKey key, RunRecord& record) const;

    const Experiment& experiment_;
    std::stop_token stop_;
    RunSetup setup_;
    FluidNetwork fluid_;
    StepPlayer steps_;
    QueueMarks sharedMarks_;
    bool jobsMeetInQueues_ = false;
    bool timingsHoldForAllRuns_ = false;
};

} // namespace stallscope
