#include "core/workload/model_plan.h"

#include "core/base/format.h"
#include "core/workload/collectives/phases.h"
#include "core/workload/model_size.h"

#include <cmath>

namespace stallscope {
namespace {

using Nodes = PlanBuilder::Nodes;
using Prepared = PlanBuilder::Prepared;

/// BF16, for weights, gradients and activations.
constexpr double bytesPerNumber = 2;

Bytes bytesOf(double numbers) {
    return {static_cast<std::int64_t>(std::clamp(std::ceil(numbers * bytesPerNumber), 1.0, 0x1p50))};
}

class ModelPlanner {
public:
    ModelPlanner(PlanBuilder& plan, const ModelSpec& model, const RankLayout& layout, double teraflops)
        : plan_(plan), model_(model), layout_(layout), size_(model), split_(model, layout.ranks()),
          layers_(divideRoundingUp<std::uint32_t>(model.layers, split_.pipeline)),
          chunks_(std::min<std::uint32_t>(model.pipelineChunks, layers_)),
          bubbleShare_((split_.pipeline - 1.0) / chunks_ / model.microbatches),
          tokens_(static_cast<double>(model.microbatch) * model.sequence), teraflops_(teraflops) {}

    void plan() {
        noteSplit();
        plan_.useOnly(split_.ranks());
        const double activations = tokens_ * model_.hidden;
        tensor_ =
            prepare("TP all-reduce", CollectiveKind::AllReduce, activations, groupsOf(split_.tensor, 1));
        experts_ = prepare("EP all-to-all", CollectiveKind::AllToAll,
                           activations * std::min(model_.expertsPerToken, model_.experts) / split_.tensor,
                           groupsOf(split_.expert, split_.tensor));
        const bool shards = model_.sharding == Sharding::FullySharded;
        const std::vector<Prepared> reductions = prepareDataParallel(shards);
        const std::vector<Prepared> gathers = shards ? asGathers(reductions) : std::vector<Prepared>();

        // The first forward pass, beside the gathering of its weights.
        const Nodes gathered = byLayer(gathers, {});
        Nodes last = executions(1, 0, model_.overlap ? Nodes{} : gathered);
        last.insert(last.end(), gathered.begin(), gathered.end());

        const auto others = static_cast<std::uint32_t>(model_.microbatches - 1);
        last = pipeline(others > 0 ? executions(others, others, last) : last, activations);

        // The last backward pass, beside the second gathering and the reduction.
        const Nodes regathered = byLayer(gathers, last);
        const Nodes backward = executions(0, 1, model_.overlap ? last : regathered);
        byLayer(reductions, model_.overlap ? regathered : backward);
    }

private:
    void noteSplit() {
        const auto asked = [](int count) { return static_cast<std::uint32_t>(count); };
        if (split_.tensor < asked(model_.tensorParallel) ||
            split_.pipeline < asked(model_.pipelineParallel) ||
            split_.expert < asked(std::min(model_.expertParallel, model_.experts))) {
            plan_.note("The model's parallelism does not fit the job, so it runs as TP " +
                       formatCount(split_.tensor) + " × EP " + formatCount(split_.expert) + " × PP " +
                       formatCount(split_.pipeline) + ".");
        }
        if (split_.ranks() < layout_.ranks()) {
            plan_.note("The GPU count is not a multiple of the GPUs per model copy, which leaves " +
                       formatCount(layout_.ranks() - split_.ranks(), "GPU") + " idle.");
        }
    }

    std::vector<std::vector<Rank>> groupsOf(std::uint32_t size, std::uint32_t stride) const {
        return stridedGroups(split_.ranks(), size, stride);
    }

    Prepared prepare(std::string label, CollectiveKind kind, double numbers,
                     const std::vector<std::vector<Rank>>& groups) {
        return plan_.prepare(std::move(label), {.kind = kind, .size = bytesOf(numbers)}, groups);
    }

    /// One layer's worth. Shared weights are summed over all data-parallel ranks, and an expert's over its
    /// copies.
    std::vector<Prepared> prepareDataParallel(bool shards) {
        const std::uint32_t ranksPerStage = split_.tensor * split_.expert;
        std::vector<std::vector<Rank>> peers(std::size_t{split_.tensor} * split_.pipeline);
        for (Rank rank = 0; rank < split_.ranks(); ++rank) {
            peers[rank / ranksPerStage % split_.pipeline * split_.tensor + rank % split_.tensor].push_back(
                rank);
        }
        const CollectiveKind kind = shards ? CollectiveKind::ReduceScatter : CollectiveKind::AllReduce;
        const std::string label = shards ? "FSDP reduce-scatter" : "DP all-reduce";
        const double parts = static_cast<double>(split_.tensor) * split_.pipeline * layers_;
        std::vector<Prepared> all{prepare(label, kind, size_.shared / parts, peers)};
        if (size_.expert > 0) {
            all.push_back(prepare("expert " + label, kind, size_.expert / parts / split_.expert,
                                  groupsOf(split_.replicas, ranksPerStage * split_.pipeline)));
        }
        return all;
    }

    /// An all-gather sends what a reduce-scatter does.
    static std::vector<Prepared> asGathers(std::vector<Prepared> reductions) {
        for (Prepared& reduction : reductions) {
            reduction.label.replace(reduction.label.find("reduce-scatter"), std::string::npos, "all-gather");
        }
        return reductions;
    }

    Nodes simulate(const Prepared& collective, Nodes after, std::uint32_t repeats, double bubbleShare) {
        return collective.phases.empty()
                   ? after
                   : Nodes{plan_.collective(collective, std::move(after), repeats, bubbleShare)};
    }

    Nodes byLayer(const std::vector<Prepared>& collectives, Nodes after) {
        for (const Prepared& collective : collectives) {
            after = simulate(collective, std::move(after), layers_, 0);
        }
        return after;
    }

    /// A backward pass computes twice as long as a forward one. Each has two TP and two EP collectives a
    /// layer.
    Nodes executions(std::uint32_t forward, std::uint32_t backward, Nodes after) {
        const double flops = size_.flopsPerToken * tokens_ * layers_ / model_.layers / split_.tensor;
        const Seconds time{flops * (forward + 2.0 * backward) / 3 / (teraflops_ * 1e12)};
        const std::uint32_t repeats = 2 * layers_ * (forward + backward);
        const Nodes computed{plan_.compute(time, std::move(after), bubbleShare_)};
        return simulate(experts_, simulate(tensor_, computed, repeats, bubbleShare_), repeats, bubbleShare_);
    }

    /// In the steady state each stage sends activations on and gradients back at once. With interleaving the
    /// last stage feeds the first.
    Nodes pipeline(Nodes after, double activations) {
        if (split_.pipeline == 1) {
            return after;
        }
        const Bytes message = bytesOf(activations / split_.tensor);
        ExchangeBuilder exchange(layout_);
        for (const std::vector<Rank>& pipelineRanks :
             groupsOf(split_.pipeline, split_.tensor * split_.expert)) {
            for (std::size_t at = chunks_ > 1 ? 0 : 1; at < pipelineRanks.size(); ++at) {
                const Rank previous = pipelineRanks[(at + pipelineRanks.size() - 1) % pipelineRanks.size()];
                exchange.send(previous, pipelineRanks[at], message);
                exchange.send(pipelineRanks[at], previous, message);
            }
        }
        Schedule schedule;
        schedule.add(exchange.finish());
        const Prepared sends = plan_.prepare("PP send", std::move(schedule), message, 1);
        return {plan_.bubble(simulate(sends, std::move(after), chunks_ * model_.microbatches, bubbleShare_))};
    }

    PlanBuilder& plan_;
    const ModelSpec& model_;
    const RankLayout& layout_;
    ModelSize size_;
    ModelSplit split_;
    std::uint32_t layers_; ///< of the fullest stage
    std::uint32_t chunks_;
    double bubbleShare_;
    double tokens_; ///< in a microbatch
    double teraflops_;
    Prepared tensor_;
    Prepared experts_;
};

} // namespace

void planModel(PlanBuilder& plan, const ModelSpec& model, const RankLayout& layout, double teraflops) {
    ModelPlanner(plan, model, layout, teraflops).plan();
}

} // namespace stallscope
