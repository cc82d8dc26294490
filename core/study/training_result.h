#pragma once

#include "core/fabric/fabric.h"
#include "core/workload/parallelism.h"
#include "core/workload/training/gpu_memory.h"

#include <optional>
#include <string>

namespace stallscope {

/// One kind of parallelism in a step.
struct ParallelTraffic {
    Parallelism parallelism = Parallelism::Data;
    /// What the mean GPU sends.
    Bytes sent;
    /// In the first run: the highest tier that it reaches, which is `Tier::Gpu` on NVLink, and its mean
    /// losses.
    Tier reach = Tier::Gpu;
    double losses = 0;
    /// What it adds to the step on a non-blocking fabric, and to the mean step without other jobs or flaps.
    Seconds exposed{};
    std::optional<Seconds> exposedInMean;
};

/// A split that `auto_split` would take instead.
struct SplitOffer {
    std::string split;
    Bytes memory;
    /// Of the tokens per second in the first run. Unset where the given split does not fit.
    std::optional<double> gain;
};

/// What only a job that trains a model has.
struct TrainingResult {
    /// As it ran, with a value for each setting on auto that has one.
    ModelSpec model;
    /// "TP 8 × PP 16 × FSDP 128, 8 chunks"
    std::string split;
    double parameters = 0;
    /// Tokens in a step.
    double batch = 0;
    /// Without recomputation.
    double flopsPerToken = 0;
    /// FLOP/s of all the job's GPUs, idle ones too, at the precision in use.
    double peakFlops = 0;
    std::uint32_t idleGpus = 0;
    GpuMemory memory;
    bool fits = true;
    /// Where this split does not fit, or another is clearly faster.
    std::optional<SplitOffer> offer;
    /// The step on a non-blocking fabric is these two, and what each kind of parallelism exposes. Both are of
    /// the mean stage, so the bubble includes the wait for fuller stages.
    Seconds compute{};
    Seconds bubble{};
    /// Those that are in use.
    std::vector<ParallelTraffic> traffic;
};

/// What a step time means for a model.
struct Throughput {
    double tokensPerSecond = 0;
    /// Model FLOPs utilisation, from 0 to 1.
    double mfu = 0;
    /// For all training tokens, with any random failures and checkpoints. Infinite where those leave no
    /// progress.
    double daysToTrain = 0;
};

} // namespace stallscope
