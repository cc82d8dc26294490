#pragma once

#include "core/flow/all_to_all_kernel.h"
#include "core/flow/exchange_kernel.h"
#include "core/flow/pipeline_kernel.h"
#include "core/flow/ring_kernel.h"

namespace stallscope {

/// The passes through a stage that were played with mishaps.
struct StruckPasses {
    std::vector<MishapDraw> draws;
    /// How many passes each stands for.
    double scale = 1;
};

/// Hands a stage to the kernel for its shape, once or many times over.
class StagePlayer {
public:
    explicit StagePlayer(const std::stop_token& stop = {}) : ring_(stop), pipeline_(stop) {}

    /// Moves the ranks' clocks on by `repeats` passes. `draw` lies on the hazard scale of all passes
    /// together. Gives the number of losses.
    double play(const Stage& stage, const StageTiming& timing, std::uint32_t repeats, const MishapDraw& draw,
                std::span<double> clock);
    /// Of the last call.
    const StruckPasses& struckPasses() const { return struck_; }

private:
    double playOnce(const Stage& stage, const StageTiming& timing, const MishapDraw& draw,
                    std::span<double> clock);
    double addStruckRepeats(const Stage& stage, const StageTiming& timing, std::uint32_t repeats,
                            std::size_t kind, const MishapDraw& draw, std::span<double> clock);

    RingKernel ring_;
    PipelineKernel pipeline_;
    ExchangeKernel exchange_;
    AllToAllKernel allToAll_;

    StruckPasses struck_;
    std::vector<double> struckPass_;
    std::vector<double> excess_;
};

/// Nanoseconds for one pass with mishaps, roughly.
double passCost(const Stage& stage, const StageTiming& timing);
/// Of a repeated stage's passes that meet one kind of mishap, this many are played and the rest scaled.
double playedRepeats(const Stage& stage, const StageTiming& timing);

} // namespace stallscope
