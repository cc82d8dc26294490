#include "core/study/summary/training_summary.h"

#include "core/base/format.h"
#include "core/study/summary/split_offer.h"

#include <cmath>

namespace stallscope {
namespace {

/// Chinchilla, arXiv 2203.15556.
constexpr double tokensPerParameter = 20;

ModelSpec modelInUse(const SplitModel& own, Seconds compute) {
    const ModelSplit& split = own.split;
    ModelSpec model = own.model;
    const auto count = [](std::uint32_t number) { return static_cast<int>(number); };
    const double batch = split.batch(model);
    model.teraflops = own.teraflopsFor(compute);
    model.tokens = model.tokens.value_or(
        static_cast<std::int64_t>(std::min(1e15, tokensPerParameter * own.size.parameters)));
    model.globalBatch = static_cast<std::int64_t>(std::min(1e15, batch));
    model.microbatches = count(split.microbatches);
    model.headSize = headSizeOf(model);
    model.valueSize = model.valueSize.value_or(*model.headSize);
    model.denseFfn = denseFfnOf(model);
    model.dispatch = model.dispatch.value_or(own.usesFp8() ? Precision::Fp8 : Precision::Bf16);
    model.tensorParallel = count(split.tensor);
    model.contextParallel = count(split.context);
    model.expertParallel = count(split.expert);
    model.expertTensorParallel = count(split.expertTensor);
    model.pipelineParallel = count(split.grid.stages);
    model.pipelineChunks = split.schedule == PipelineSchedule::DualPipe ? 1 : count(split.chunks);
    model.schedule = split.schedule;
    model.firstStageLayers = split.firstLayers[1];
    model.lastStageLayers = model.layers - split.firstLayers[split.lastPlace()];
    return model;
}

Tier highestTierOf(const Traffic& traffic, const Network& network) {
    const Fabric& fabric = network.fabric();
    std::vector<bool> isUsed(network.capacities().size());
    for (const Share& share : traffic.shares) {
        isUsed[share.port] = true;
    }
    Tier highest = Tier::Gpu;
    for (PortId port = 0; port < isUsed.size(); ++port) {
        const bool isCable = linkOf(port) < fabric.links().size();
        if (isUsed[port] && (isCable || network.isPool(linkOf(port)))) {
            const LinkId link = isCable ? linkOf(port) : network.linksOf(linkOf(port)).front();
            highest = std::max(highest, fabric.vertices()[fabric.links()[link].upper].tier);
        }
    }
    return highest;
}

} // namespace

std::optional<TrainingResult> describeTraining(const Experiment& experiment, std::size_t job,
                                               const IdealStep& ideal) {
    const PlacedModel* placed = experiment.allocation.modelOf(job);
    if (placed == nullptr) {
        return std::nullopt;
    }
    const SplitModel& own = placed->layout.own;
    const Seconds compute = experiment.jobs[job].plan.computePerStep();
    const GpuMemory memory = estimateMemory(own);
    const bool fits = memory.fitsInto(*own.gpu);
    const Seconds bubble = ideal.parts.withoutTraffic - compute;
    return TrainingResult{.model = modelInUse(own, compute),
                          .split = describeSplit(own.model, own.split),
                          .parameters = own.size.parameters,
                          .batch = own.split.batch(own.model),
                          .flopsPerToken = own.size.flopsPerToken,
                          .peakFlops = placed->space.gpus * own.peakTeraflops() * 1e12,
                          .idleGpus = placed->space.gpus - own.split.grid.ranks(),
                          .memory = memory,
                          .fits = fits,
                          .offer = fits ? std::nullopt : findSplitThatFits(experiment, job),
                          .compute = compute,
                          .bubble = own.split.grid.stages > 1 ? std::max(Seconds{}, bubble) : Seconds{}};
}

std::vector<ParallelTraffic> measureParallelisms(const Experiment& experiment, std::size_t job,
                                                 const RunSetup& setup) {
    const JobPlan& plan = experiment.jobs[job].plan;
    const std::vector<PhaseTiming>& phases = setup.timings()[job].rates.phases;
    std::vector<Tier> reaches;
    reaches.reserve(phases.size());
    for (const PhaseTiming& phase : phases) {
        reaches.push_back(highestTierOf(phase.traffic, setup.network()));
    }
    std::vector<ParallelTraffic> all;
    for (const ParallelismName& name :
         std::span(parallelisms).first(plan.hasSlots() ? parallelisms.size() : 0)) {
        ParallelTraffic own{name.parallelism};
        double sent = 0;
        for (const PlanNode& node : plan.nodes) {
            if (node.parallelism != name.parallelism) {
                continue;
            }
            sent += node.repeats * node.size.asDouble() * node.busFactor;
            for (const std::uint32_t phase :
                 plan.phasesOf(node).first(phases.empty() ? 0 : node.phaseCount)) {
                own.reach = std::max(own.reach, reaches[phase]);
                std::ranges::for_each(phases[phase].stalls, [&](const StallMap& map) {
                    own.losses += node.repeats * map.meanCount();
                });
            }
        }
        own.sent = {std::llround(std::min(sent, 0x1p62))};
        if (sent > 0) {
            all.push_back(own);
        }
    }
    return all;
}

void addExposedTimes(const ExposedTimes& ideal, std::span<ParallelTraffic> traffic) {
    for (ParallelTraffic& own : traffic) {
        own.exposed = ideal.exposed.at(indexOf(own.parallelism));
    }
}

void addExposedTimes(std::span<const JobRun* const> runs, std::span<ParallelTraffic> traffic) {
    for (ParallelTraffic& own : traffic) {
        Moments exposed;
        for (const JobRun* run : runs) {
            if (run->exposed) {
                exposed.add(run->exposed->exposed.at(indexOf(own.parallelism)).count());
            }
        }
        own.exposedInMean = exposed.count() > 0 ? std::optional(Seconds{exposed.mean()}) : std::nullopt;
    }
}

std::string describeLayout(const TrainingResult& training) {
    return formatLargeCount(training.parameters) + " parameters, " + training.split +
           (training.model.choosesSplit ? ", chosen by auto_split; " : "; ") +
           formatLargeCount(training.batch) + " tokens per step in " +
           formatCount(training.model.microbatches, "microbatch", "microbatches");
}

std::optional<Throughput> JobResult::throughput() const {
    if (!training || stepTime.empty() || meanStep.value <= 0) {
        return std::nullopt;
    }
    constexpr double day = 86400;
    const double rate = training->batch / meanStep.value;
    return Throughput{rate, rate * training->flopsPerToken / training->peakFlops,
                      static_cast<double>(*training->model.tokens) / rate / day /
                          (availability ? availability->longRunGoodput : 1)};
}

} // namespace stallscope
