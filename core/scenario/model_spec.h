#pragma once

#include <cstdint>
#include <optional>

namespace stallscope {

enum class Sharding { Replicated, FullySharded, OptimizerSharded };
enum class AcrossSites { Data, Pipeline };
enum class Precision { Bf16, Fp8 };
enum class GradientPrecision { Fp32, Bf16 };
enum class Recompute { None, Selective, Full };
enum class PipelineSchedule { OneForwardOneBackward, DualPipe, GPipe };
/// Which of the two changes slowest with the rank. Megatron has the stage, and Llama 3 the copy of the model.
enum class RankOrdering { PipelineLast, DataLast };

/// A transformer, how it is trained and how it is split. The defaults are Llama 3 8B.
struct ModelSpec {
    int layers = 32;
    int hidden = 4096;
    /// With experts, the width of one.
    int ffn = 14336;
    bool gatedFfn = true;
    int heads = 32;
    int kvHeads = 8;
    std::optional<int> headSize;
    /// Latent attention, where `kvRank` is above 0. `headSize` then leaves out the rotary part.
    int kvRank = 0;
    int queryRank = 0;
    int rotarySize = 64;
    std::optional<int> valueSize;
    int windowedLayers = 0;
    int window = 4096;
    int vocabulary = 128256;
    bool tiedEmbeddings = false;
    int experts = 1;
    int expertsPerToken = 1;
    int sharedExperts = 0;
    int denseLayers = 0;
    bool spreadsDenseLayers = false;
    std::optional<int> denseFfn;
    std::optional<int> nodesPerToken;
    double expertImbalance = 1;

    int sequence = 8192;
    int microbatch = 1;
    int microbatches = 1;
    /// In tokens. Where it is set, `microbatches` follows from it.
    std::optional<std::int64_t> globalBatch;
    std::optional<std::int64_t> tokens;
    Precision precision = Precision::Bf16;
    GradientPrecision gradients = GradientPrecision::Fp32;
    std::optional<Precision> dispatch;
    Recompute recompute = Recompute::None;

    bool choosesSplit = false;
    int tensorParallel = 1;
    bool sequenceParallel = true;
    int contextParallel = 1;
    int pipelineParallel = 1;
    int pipelineChunks = 1;
    PipelineSchedule schedule = PipelineSchedule::OneForwardOneBackward;
    std::optional<int> firstStageLayers;
    std::optional<int> lastStageLayers;
    int expertParallel = 1;
    std::optional<int> expertTensorParallel;
    Sharding sharding = Sharding::FullySharded;
    RankOrdering rankOrder = RankOrdering::PipelineLast;
    AcrossSites acrossSites = AcrossSites::Data;
    bool overlap = true;
    bool expertOverlap = false;
    std::optional<double> teraflops;

    bool hasExperts() const { return experts > 1 && denseLayers < layers; }
    bool hasLatentAttention() const { return kvRank > 0; }
    /// With sites, what crosses between them changes slowest.
    RankOrdering rankOrderOn(bool hasSites) const {
        const RankOrdering forSites =
            acrossSites == AcrossSites::Pipeline ? RankOrdering::PipelineLast : RankOrdering::DataLast;
        return hasSites ? forSites : rankOrder;
    }
    bool operator==(const ModelSpec&) const = default;
};

} // namespace stallscope
