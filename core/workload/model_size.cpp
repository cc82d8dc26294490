#include "core/workload/model_size.h"

namespace stallscope {

ModelSize::ModelSize(const ModelSpec& model) {
    const double hidden = model.hidden;
    const double layers = model.layers;
    // Query and output are square; key and value are narrower with grouped queries.
    const double attention =
        2 * hidden * hidden * (1 + std::min(1.0, static_cast<double>(model.kvHeads) / model.heads));
    const double ffn = (model.gatedFfn ? 3 : 2) * hidden * model.ffn;
    const double embedding = hidden * model.vocabulary;
    const bool isDense = model.experts == 1;
    shared = layers * (attention + (isDense ? ffn : 0)) + 2 * embedding;
    expert = isDense ? 0 : layers * ffn * model.experts;
    // 6 for each parameter that a token meets, and causal attention over half the sequence on average.
    const double active =
        layers * (attention + ffn * std::min(model.expertsPerToken, model.experts)) + embedding;
    flopsPerToken = 6 * active + 6 * layers * hidden * model.sequence;
}

ModelSplit::ModelSplit(const ModelSpec& model, std::uint32_t gpus)
    : tensor(std::min<std::uint32_t>(model.tensorParallel, gpus)),
      expert(std::min<std::uint32_t>(std::min(model.expertParallel, model.experts), gpus / tensor)),
      pipeline(
          std::min<std::uint32_t>(std::min(model.pipelineParallel, model.layers), gpus / tensor / expert)),
      replicas(gpus / tensor / expert / pipeline) {}

} // namespace stallscope
