#pragma once

#include "core/base/distribution.h"
#include "core/flow/mishaps.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>
#include <vector>

/// What one run found. Times are seconds.
namespace stallscope {

/// Steps fall into strata: 0 holds those without a mishap, and 1 + k those whose rarest mishap is of kind k.
/// The chance of each is known exactly, so each is sampled on purpose, however rare.
constexpr std::size_t strata = 1 + mishapKinds;

/// A step or job that escapes what nearly all meet is of no interest, unlike one that meets what nearly none
/// do.
constexpr double freakOfLuck = 1e-5;
constexpr double negligibleChance = 1e-12;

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

    /// Counts in that many transfers, but no sample.
    void add(double time, double transfers) {
        count += transfers;
        total += time * transfers;
        min = std::min(min, time);
        max = std::max(max, time);
    }
};

/// A run's quiet step as causes are switched on, one after the other. With faults too, it is `quietStep`.
struct QuietSteps {
    double withCollisions = 0;
    double withReordering = 0;
    double withCongestion = 0;
};

/// The time that a replica spends on one request.
struct Service {
    /// The slowest GPU's, with jitter.
    double compute = 0;
    double transfer = 0;
    /// What slow GPUs, pauses and flaps add, and loss, and other jobs.
    double faults = 0;
    double losses = 0;
    double sharing = 0;

    double total() const { return compute + transfer + faults + losses + sharing; }
};

/// An inference job's requests, from arrival to the end of their transfer.
struct RequestRecord {
    /// Their weights sum to 1.
    std::vector<WeightedSample> latencies;
    /// Means. The last is of the same requests without the training jobs.
    double queueing = 0;
    Service service;
    double latencyAlone = 0;
    /// Of the busiest replica: arrivals × service time. From 1 on, its queue grows without end.
    double load = 0;
    /// The share that run out of retries, and that meet a loss: by formula, and as played.
    double failed = 0;
    double stalled = 0;
    double struck = 0;
};

struct JobRun {
    /// Without jitter, mishaps or other jobs.
    double quietStep = 0;
    /// Only early runs work them out.
    std::optional<QuietSteps> causes;
    double operations = 0;
    double lossTrials = 0;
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
    /// What pauses and flaps add to the mean step.
    double upsetTime = 0;
    /// For inference, which has no steps.
    RequestRecord requests;
    /// Why some of its GPUs cannot talk in this run, or empty.
    std::string cut;

    /// True when it runs out of retries in that many steps. The key is run / job.
    bool fails(RandomKey key, std::int64_t stepCount) const;
    double meanOf(std::size_t stratum) const;
    /// Without other jobs.
    double meanStepAlone() const;
    double meanSharingWait() const;
    /// The waits, with weights that sum to 1.
    std::vector<WeightedSample> waitLevels() const;
    double meanStep() const { return meanStepAlone() + meanSharingWait(); }
};

struct RunRecord {
    std::vector<JobRun> jobs;
    /// True when jobs were played together for a window only.
    bool sharingIsExtrapolated = false;
};

} // namespace stallscope
