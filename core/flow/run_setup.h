#pragma once

#include "core/flow/job_timer.h"
#include "core/flow/run_record.h"
#include "core/flow/shared_play.h"

namespace stallscope {

/// A step or request without loss, jitter, faults, collisions or other jobs, with any random placement left
/// undrawn.
struct IdealStep {
    Seconds time{};
    /// If no link between switches ever held it back.
    Seconds nonBlocking{};
};

/// What a run's draws of placement, faults and hashes give its jobs, before any step is played.
class RunSetup {
public:
    RunSetup(const Experiment& experiment, const std::stop_token& stop)
        : experiment_(experiment), timer_(experiment, stop) {}

    /// Throws InputError where a job's GPUs can talk in no run.
    void timeJobs(RandomKey key);
    /// After `timeJobs`. Another thread may meanwhile read all but `causes`, and call nothing that is not
    /// const.
    void findCauses(RandomKey key);
    /// By job.
    std::vector<IdealStep> idealSteps();
    /// The timing behind a job's ideal step.
    JobTiming idealTiming(std::size_t job);

    const Network& network() const { return impaired_ ? *impaired_ : experiment_.network; }
    std::span<const PlacedFault> faults() const { return faults_; }
    Conditions fullConditions() const;
    // By job. Only inference has a mean load.
    std::span<const JobTiming> timings() const { return timings_; }
    std::span<const std::optional<QuietSteps>> causes() const { return causes_; }
    std::span<const Background> meanLoads() const { return meanLoads_; }

private:
    Network evenNetwork(std::span<const Impairment> changes) const;
    Seconds timeUndrawn(std::size_t job, const Network& network);
    std::optional<double> quietStepUnder(std::size_t job, const Conditions& conditions, RandomKey key);
    QuietSteps causesOf(std::size_t job, RandomKey key);
    void addUpsets(std::size_t job, RandomKey key);

    const Experiment& experiment_;
    JobTimer timer_;
    std::vector<PlacedFault> faults_;
    std::optional<Network> impaired_;
    std::vector<JobTiming> timings_;
    std::vector<std::optional<QuietSteps>> causes_;
    std::vector<Background> meanLoads_;
    JobTiming scratch_;
};

} // namespace stallscope
