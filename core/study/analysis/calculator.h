#pragma once

#include "core/study/result.h"

#include <cstdint>
#include <string>

namespace stallscope {

/// The chance that a step stalls, 1 − (1 − p)^N, for one GPU and for the cluster.
struct StallCalculation {
    std::int64_t gpus = 1;
    double operationsPerGpu = 0;
    Probability loss;

    double operations() const { return static_cast<double>(gpus) * operationsPerGpu; }
    Probability singleGpu() const;
    Probability cluster() const;
    /// The loss rate at which the cluster stalls in that share of its steps.
    Probability lossForStall(Probability stall) const;

    /// "1 − (1 − 0.001)^1,000 = 63.2%"
    std::string singleGpuFormula() const;
    /// "1 − (1 − 0.001)^(256 × 1,000) > 99.99%"
    std::string clusterFormula() const;
    /// One or two sentences on what the cluster's figure means.
    std::string verdict() const;
};

/// A job's stall probability by formula, as a function of the scenario's loss rate.
struct StallCurvePoint {
    Probability singleGpu;
    Probability cluster;
};

StallCurvePoint stallCurveAt(const Result& result, std::size_t job, Probability lossRate);

/// The calculation for a job, with the scenario's loss as a rate for its average operation.
StallCalculation calculationFor(const Result& result, std::size_t job);

} // namespace stallscope
