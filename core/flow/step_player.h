#pragma once

#include "core/flow/experiment.h"
#include "core/flow/job_timing.h"
#include "core/flow/stage_player.h"

#include <optional>

namespace stallscope {

/// The luck of one step. With the same luck a step replays exactly.
struct StepLuck {
    /// Unset for no jitter.
    std::optional<RandomKey> jitter;
    /// On the hazard scale of the whole step.
    MishapDraw mishaps;
};

/// Every rank's clock on its way through a step, in seconds.
struct StepLog {
    /// By rank.
    struct Span {
        std::vector<double> begin;
        std::vector<double> end;
    };

    std::vector<Span> nodes;
    std::vector<Span> passes;
    std::vector<StruckPasses> struck; ///< by pass
    /// What flaps add after the last node.
    double flapDelay = 0;
};

/// Takes every rank of a job through its plan, up to the barrier.
class StepPlayer {
public:
    explicit StepPlayer(const std::stop_token& stop = {}) : stop_(stop), stages_(stop) {}

    /// Valid until the next call.
    const StepOutcome& play(const CompiledJob& job, const JobTiming& timing, const StepLuck& luck,
                            StepLog* log = nullptr);

private:
    void drawComputeFactors(const CompiledJob& job, const JobTiming& timing, const StepLuck& luck);
    double findStarts(const JobPlan& plan, const PlanNode& node, const JobTiming& timing,
                      const StepLuck& luck, std::vector<double>& clock);
    double playStages(const CompiledJob& job, const JobTiming& timing, const PlanNode& node,
                      MishapDraw& ahead, std::span<double> clock, double latest, StepLog* log);

    std::stop_token stop_;
    StagePlayer stages_;
    std::vector<double> factors_;
    std::vector<std::vector<double>> clocks_; ///< by node and rank
    std::vector<double> finishes_;            ///< by node
    StepOutcome outcome_;
};

} // namespace stallscope
