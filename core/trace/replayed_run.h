#pragma once

#include "core/flow/run_player.h"
#include "core/flow/step_id.h"

namespace stallscope {

/// The losses of one kind in one pass.
struct PassLosses {
    std::size_t kind = 0;
    std::vector<MishapEvent> events;
    /// Above 1 where they are too many to list.
    double scale = 1;
};

struct ReplayedStep {
    /// Seconds, as in the run's record.
    double duration = 0;
    double losses = 0;
    double sharingWait = 0;
    StepLog log;
};

/// One job in one run of the flow engine, whose steps can be played again with every clock kept.
class ReplayedRun {
public:
    /// Throws as `RunPlayer::play` does.
    ReplayedRun(const Experiment& experiment, std::size_t job, std::uint32_t run,
                const std::stop_token& stop);

    const Experiment& experiment() const { return experiment_; }
    std::size_t job() const { return job_; }
    const JobPlan& plan() const { return experiment_.jobs[job_].plan; }
    const RunSetup& setup() const { return player_.setup(); }
    const JobTiming& timing() const { return setup().timings()[job_]; }
    const RunRecord& record() const { return record_; }
    RandomKey runKey() const { return experiment_.keyOfRun(static_cast<int>(run_)); }
    RandomKey key() const { return runKey() / job_; }
    /// False when the job is cut in two, serves, or can finish no step.
    bool hasSteps() const { return !record_.jobs[job_].steps.empty(); }

    /// The id of a step, with a level of waiting for other jobs as it comes.
    StepId idOf(std::int64_t step, std::optional<std::uint8_t> stratum) const;
    /// Valid until the next call.
    const ReplayedStep& replay(const StepId& id);
    /// Of the step last replayed, with about `most` events at most for each kind.
    std::vector<PassLosses> lossesIn(std::size_t pass, double most) const;
    /// The ranks whose NICs carry a connection. Its own ends stand in on NVLink, and for an idle GPU that
    /// relays.
    std::pair<Rank, Rank> endsOf(const Connection& connection) const;
    /// Likewise for what was lost.
    std::pair<Rank, Rank> endsOf(std::size_t pass, const MishapEvent& event) const;

private:
    const Experiment& experiment_;
    std::size_t job_;
    std::uint32_t run_;
    RunPlayer player_;
    RunRecord record_;
    StepPlayer steps_;
    ReplayedStep step_;
};

/// The one that holds a connection.
const Strand& strandOf(const Stage& stage, std::uint32_t connection);

} // namespace stallscope
