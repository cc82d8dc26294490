#pragma once

#include "core/base/distribution.h"
#include "core/flow/mishaps.h"

#include <array>
#include <limits>
#include <vector>

/// What one run found. Times are seconds.
namespace stallscope {

/// Steps fall into strata: 0 holds those without a mishap, and 1 + k those whose rarest mishap is of kind k.
/// The chance of each is known exactly, so each is sampled on purpose, however rare.
constexpr std::size_t strata = 1 + mishapKinds;

/// One step's jitter, played once in each stratum.
struct StepSample {
    std::array<double, strata> duration{};
    std::array<double, strata> losses{};
};

struct TransferRecord {
    double count = 0;
    double total = 0;
    double min = std::numeric_limits<double>::infinity();
    double max = 0;
    /// A few, weighted by how many transfers each stands for.
    std::vector<WeightedSample> samples;
};

struct JobRun {
    /// Without jitter, mishaps or other jobs.
    double quietStep = 0;
    /// For one step: of any loss, and of running out of retries.
    double lossHazard = 0;
    double fatalHazard = 0;
    /// Steps drawn as they come, and how many of them met a loss.
    int naturalSteps = 0;
    int stalledSteps = 0;

    std::array<double, strata> stratumChance{};
    /// Empty when no step can finish. Sample i replays with the key run / job / i.
    std::vector<StepSample> steps;
    /// What other jobs add to a step. The weights are numbers of steps.
    std::vector<WeightedSample> sharingWaits;
    /// By plan node, the mean time.
    std::vector<double> nodeTimes;
    TransferRecord transfers;

    double meanOf(std::size_t stratum) const;
    /// Without other jobs.
    double meanStepAlone() const;
    double meanSharingWait() const;
    double meanStep() const { return meanStepAlone() + meanSharingWait(); }
};

struct RunRecord {
    std::vector<JobRun> jobs;
    /// True when jobs were played together for a window only.
    bool sharingIsExtrapolated = false;
};

} // namespace stallscope
