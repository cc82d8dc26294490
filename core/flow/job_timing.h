#pragma once

#include "core/flow/rank_faults.h"
#include "core/flow/stage_timing.h"
#include "core/flow/upsets.h"

namespace stallscope {

struct StepOutcome {
    double duration = 0;
    double losses = 0;
    /// The length of the pauses and flaps that it met.
    double upsetTime = 0;
    /// By node, from its last rank starting to its last rank finishing.
    std::vector<double> nodeTimes;
    /// By pass, likewise, over all its repeats.
    std::vector<double> passTimes;
};

/// A job in one run: what its paths and faults give each stage. Times are seconds.
struct JobTiming {
    std::vector<GpuId> gpus; ///< by rank
    /// Why some of its GPUs cannot talk, or empty. If they cannot, there are no stages.
    std::string cut;
    std::vector<StageTiming> stages;
    /// By pass, what it loses to the job's own overlapping traffic, over all its repeats.
    std::vector<double> overlapWaits;
    double bubble = 0;
    /// Its slow GPUs, delayed hosts and late processes.
    std::vector<RankFault> faults;
    /// Its step with the network to itself and no jitter or mishap.
    StepOutcome quiet;

    Upsets upsets;
    /// For a whole step.
    ByMishap<double> hazards{};
};

} // namespace stallscope
