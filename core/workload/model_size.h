#pragma once

#include "core/scenario/scenario.h"

namespace stallscope {

/// What follows from a transformer's dimensions. Biases and norms are left out: they are under 0.1%.
struct ModelSize {
    explicit ModelSize(const ModelSpec& model);

    /// Parameters that every data-parallel rank has: attention, embeddings, and a dense model's FFN.
    double shared = 0;
    /// Parameters of all experts. 0 for a dense model.
    double expert = 0;
    /// Forward and backward.
    double flopsPerToken = 0;

    double parameters() const { return shared + expert; }
};

/// The split that fits a number of GPUs. Data parallelism takes what the others leave, and where there are
/// too few GPUs the pipeline shrinks first, then the expert and then the tensor split.
struct ModelSplit {
    ModelSplit(const ModelSpec& model, std::uint32_t gpus);

    // Ranks are numbered in this order, the first changing fastest.
    std::uint32_t tensor;
    std::uint32_t expert;
    std::uint32_t pipeline;
    std::uint32_t replicas;

    std::uint32_t data() const { return expert * replicas; }
    std::uint32_t ranks() const { return tensor * pipeline * data(); }
};

} // namespace stallscope
