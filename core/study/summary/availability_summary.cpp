#include "core/study/summary/availability_summary.h"

#include <algorithm>

namespace stallscope {
namespace {

/// Interruptions that are simulated one by one: in all runs together, at least in each, and in the run that
/// is drawn.
constexpr double interruptionsInStudy = 3e5;
constexpr double minInterruptionsInRun = 100;
constexpr double interruptionsInStrip = 2e4;
/// Where a run meets few failures, their number decides its JCT. They cost far less to draw than its steps,
/// and the more so on more GPUs. A study of very many runs and jobs has enough samples with one draw of each.
constexpr double fewFailures = 10;
constexpr std::uint32_t minDrawsOfFewFailures = 16;
constexpr std::uint32_t gpusForEachDraw = 512;
constexpr std::size_t maxRunsDrawnAgain = 10'000;

/// Tensor parallelism stays on NVLink wherever it can.
Seconds timeExposedToFabric(const CompiledJob& job, const JobRun& run) {
    if (!run.exposed) {
        return std::max(Seconds{}, Seconds{run.noiseFreeStep} - job.plan.computePerStep());
    }
    Seconds exposed{};
    for (std::size_t kind = 0; kind < run.exposed->exposed.size(); ++kind) {
        exposed += kind == indexOf(Parallelism::Tensor) ? Seconds{} : run.exposed->exposed.at(kind);
    }
    return exposed;
}

/// A model sends between its passes. Any other job sends its collectives in one go.
double countBursts(const JobPlan& plan) {
    const std::vector<double> executions = plan.executionsPerStep();
    double bursts = 1;
    for (std::size_t phase = 0; plan.hasSlots() && phase < executions.size(); ++phase) {
        if (std::ranges::any_of(plan.phases[phase].connections, &Connection::crossesFabric)) {
            bursts = std::max(bursts, executions[phase]);
        }
    }
    return bursts;
}

/// It does not depend on the network, so that two designs are compared on the same draws.
int drawsOfFailures(const Experiment& experiment, std::size_t job, const FailureRates& rates) {
    const Scenario& scenario = experiment.scenario;
    const Seconds compute =
        experiment.jobs[job].plan.computePerStep() * static_cast<double>(scenario.jobs[job].steps);
    const bool areFew = rates.perSecond[indexOf(Interruption::GpuFailure)] * compute.count() < fewFailures;
    const std::uint32_t draws =
        std::max(minDrawsOfFewFailures, experiment.jobs[job].plan.ranks / gpusForEachDraw);
    return areFew && scenario.runs * scenario.jobs.size() <= maxRunsDrawnAgain ? static_cast<int>(draws) : 1;
}

WholeRun simulateShownRun(const RunPlan& plan, const WholeRun& mean, RandomKey key,
                          AvailabilityResult& result) {
    RunStrip strip;
    const WholeRun whole = simulateRun(plan, mean, interruptionsInStrip, key, &strip);
    result.strip = std::make_shared<const RunStrip>(std::move(strip));
    return whole;
}

} // namespace

std::optional<FailureRates> failureRatesOf(const Experiment& experiment, std::size_t job,
                                           const JobRun& firstRun, std::span<const GpuId> gpus,
                                           const LinkLoads& loads) {
    const JobSpec& spec = experiment.scenario.jobs[job];
    if (!experiment.scenario.hasFailures(spec)) {
        return std::nullopt;
    }
    const CompiledJob& compiled = experiment.jobs[job];
    const Seconds step = std::max(Seconds{firstRun.meanStep()}, compiled.plan.computePerStep());
    return findFailureRates(
        experiment.scenario, *experiment.fabric,
        {gpus, loads, step, timeExposedToFabric(compiled, firstRun), countBursts(compiled.plan)},
        step * static_cast<double>(spec.steps));
}

std::vector<Stretches> simulateWholeRuns(const Experiment& experiment, std::size_t job,
                                         std::span<const std::optional<RunSteps>> runs,
                                         AvailabilityResult& result) {
    const Scenario& scenario = experiment.scenario;
    const auto steps = static_cast<double>(scenario.jobs[job].steps);
    const int draws = drawsOfFailures(experiment, job, result.rates);
    const double allowed = std::max(minInterruptionsInRun, interruptionsInStudy / scenario.runs / draws);
    result = {result.rates};
    std::vector<Stretches> stretches(runs.size());
    WholeRun sum;
    Moments goodput;
    for (std::size_t index = 0; index < runs.size(); ++index) {
        const std::optional<RunSteps>& run = runs[index];
        if (!run) {
            continue;
        }
        const RunPlan plan(scenario.reliability, result.rates, run->meanStep, steps, run->fatalHazard);
        const std::optional<WholeRun> mean = expectedRun(plan);
        if (!mean) {
            continue;
        }
        const RandomKey key = experiment.keyOfRun(static_cast<int>(index)) / job / Purpose::Availability;
        WholeRun own;
        for (int draw = 0; draw < draws; ++draw) {
            const RandomKey drawn = draw == 0 ? key : key / Purpose::Completion / draw;
            const WholeRun whole = result.strip ? simulateRun(plan, *mean, allowed, drawn)
                                                : simulateShownRun(plan, *mean, drawn, result);
            own.add(whole, 1.0 / draws);
            stretches[index].push_back(1 / whole.goodput());
        }
        if (goodput.count() == 0) {
            const WholeRun longRun =
                expectedLongRun(scenario.reliability, result.rates, run->meanStep, run->fatalHazard)
                    .value_or(*mean);
            result.longRunGoodput = longRun.goodput();
            result.timeBetweenInterruptions = longRun.jct() / longRun.interruptionCount();
        }
        sum.add(own, 1);
        goodput.add(own.goodput());
    }
    if (goodput.count() > 0) {
        result.mean.add(sum, 1 / static_cast<double>(goodput.count()));
        // Scaled runs leave traces of causes that never occur.
        std::ranges::replace_if(
            result.mean.interruptions, [](double count) { return count < 1e-9; }, 0.0);
        const double halfWidth = goodput.estimateMean().high - goodput.mean();
        const double share = result.mean.goodput();
        result.goodput = {share, std::max(0.0, share - halfWidth), std::min(1.0, share + halfWidth)};
    }
    return stretches;
}

} // namespace stallscope
