#pragma once

#include "core/base/distribution.h"
#include "core/base/statistics.h"
#include "core/fabric/inventory.h"
#include "core/flow/link_loads.h"
#include "core/scenario/scenario.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace stallscope {

/// The chance that a step meets at least one loss.
struct StallProbability {
    Probability formula;
    Estimate simulated;
};

/// Head, average and tail latency of single transfers.
struct TransferTimes {
    Seconds min{};
    Seconds mean{};
    Seconds p99{};
    Seconds max{};
};

struct CollectiveResult {
    std::string label;
    /// The mean, from the last rank's arrival to the last rank's finish. Unset when no step finishes.
    std::optional<Seconds> time;
    /// As nccl-tests defines them. Unset when nothing is sent.
    std::optional<DataRate> algorithmBandwidth;
    std::optional<DataRate> busBandwidth;
};

/// What the mean step takes beyond the ideal, with the causes added in this order.
struct TimeLost {
    Seconds collisions{};
    Seconds jitter{};
    Seconds loss{};
    Seconds otherJobs{};

    Seconds total() const { return collisions + jitter + loss + otherJobs; }
};

struct JobResult {
    std::string name;
    std::vector<GpuId> gpus; ///< by rank, in the first run
    std::int64_t steps = 0;
    /// RDMA operations that cross the scale-out fabric.
    double operationsPerStep = 0;
    /// Chances of loss in a step, in the unit of the loss rate.
    double lossTrialsPerStep = 0;
    StallProbability stall;
    /// The chance that a step takes over 10% longer than the same step without loss.
    Estimate noticeablySlow;
    /// The share of runs in which the job ran out of retries.
    Estimate failedRuns;

    Seconds idealStep{};
    /// In seconds. Empty when no step can finish.
    Distribution stepTime;
    Estimate meanStep;
    /// In seconds, over the runs that finished. Empty when none did.
    Distribution jct;
    Estimate meanJct;
    /// Losses that a step has to recover from.
    Distribution stallsPerStep;
    /// Unset when nothing is sent or no step finishes.
    std::optional<TransferTimes> transfers;
    std::vector<CollectiveResult> collectives;

    TimeLost lostPerStep;
    /// The share of a step in which the average GPU does not compute.
    double gpuIdleShare = 0;

    Seconds idealJct() const { return idealStep * static_cast<double>(steps); }
    double operationsPerGpu() const { return operationsPerStep / static_cast<double>(gpus.size()); }
    /// GPUs × (mean JCT − ideal JCT). Unset when no run finished.
    std::optional<double> gpuHoursLost() const;
};

/// Immutable once published. A result with `runs < scenario.runs` is an early estimate.
struct Result {
    Scenario scenario;
    int runs = 0;
    std::shared_ptr<const Fabric> fabric;
    Inventory inventory;
    /// Of the first run.
    std::shared_ptr<const LinkLoads> loads;
    /// Up to ten links that carry traffic, highest utilization first.
    std::vector<LinkId> hotLinks;
    std::vector<JobResult> jobs;
    /// Approximations in force, design problems, and settings that change nothing.
    std::vector<std::string> warnings;

    bool settled() const { return runs == scenario.runs; }
};

} // namespace stallscope
