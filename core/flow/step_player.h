#pragma once

#include "core/flow/experiment.h"
#include "core/flow/stage_player.h"

#include <optional>

namespace stallscope {

/// A job in one run: what its paths give each stage. Times are seconds.
struct JobTiming {
    std::vector<GpuId> gpus; ///< by rank
    std::vector<StageTiming> stages;
    /// By stage, what it loses to the job's own overlapping traffic, over all its repeats.
    std::vector<double> overlapWaits;
    /// For a whole step.
    ByMishap<double> hazards{};
};

/// The luck of one step. With the same luck a step replays exactly.
struct StepLuck {
    /// Unset for no jitter.
    std::optional<RandomKey> jitter;
    /// On the hazard scale of the whole step.
    MishapDraw mishaps;
};

struct StepOutcome {
    double duration = 0;
    double losses = 0;
    /// By node, from its last rank starting to its last rank finishing.
    std::vector<double> nodeTimes;
    /// By stage, likewise.
    std::vector<double> stageTimes;
};

/// Takes every rank of a job through its plan, up to the barrier.
class StepPlayer {
public:
    explicit StepPlayer(const std::stop_token& stop = {}) : stop_(stop), stages_(stop) {}

    /// Valid until the next call.
    const StepOutcome& play(const CompiledJob& job, const JobTiming& timing, const StepLuck& luck);

private:
    void playStages(const CompiledJob& job, const JobTiming& timing, const PlanNode& node, MishapDraw& ahead,
                    std::span<double> clock);

    std::stop_token stop_;
    StagePlayer stages_;
    std::vector<double> factors_;
    std::vector<std::vector<double>> clocks_; ///< by node and rank
    StepOutcome outcome_;
};

} // namespace stallscope
