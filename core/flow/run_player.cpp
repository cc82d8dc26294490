#include "core/flow/run_player.h"

#include "core/flow/shared_play.h"
#include "core/flow/step_sampler.h"
#include "core/flow/transfer_sampler.h"

#include <algorithm>

namespace stallscope {
namespace {

/// Later runs add to the mean and the extremes of transfer times, but keep no samples.
constexpr int runsWithTransferSamples = 2000;

Distribution idleTimesOf(const JobRun& run) {
    std::vector<WeightedSample> idle;
    for (const StepSample& step : run.steps) {
        for (std::size_t stratum = 0; stratum < strata; ++stratum) {
            idle.push_back(
                {std::max(0.0, step.duration.at(stratum) - run.quietStep), run.stratumChance.at(stratum)});
        }
    }
    return Distribution(std::move(idle));
}

/// Merges waits into at most three levels, split at the widest gaps. The mean stays exact.
std::vector<WeightedSample> inFewLevels(std::vector<WeightedSample> waits) {
    constexpr std::size_t levels = 3;
    std::erase_if(waits, [](const WeightedSample& wait) { return wait.weight <= 0; });
    std::ranges::stable_sort(waits, {}, &WeightedSample::value);
    std::vector<double> gaps(levels, 0);
    for (std::size_t at = 1; at < waits.size(); ++at) {
        gaps.push_back(waits[at].value - waits[at - 1].value);
    }
    std::ranges::sort(gaps, std::greater{});
    std::vector<WeightedSample> merged;
    for (std::size_t at = 0; at < waits.size(); ++at) {
        if (at == 0 ||
            waits[at].value - waits[at - 1].value > std::max(gaps[levels - 1], 1e-9 * waits[at].value)) {
            merged.push_back({0, 0});
        }
        WeightedSample& level = merged.back();
        level.weight += waits[at].weight;
        level.value += (waits[at].value - level.value) * waits[at].weight / level.weight;
    }
    return merged;
}

} // namespace

RunRecord RunPlayer::play(int run) {
    const RandomKey key = experiment_.keyOfRun(run);
    if (!timingsHoldForAllRuns_) {
        timeJobs(experiment_.network, experiment_.allocation.draw(key / Purpose::Placement), key);
        timingsHoldForAllRuns_ = !experiment_.variesByRun();
    }
    RunRecord record{.jobs = std::vector<JobRun>(experiment_.jobs.size())};
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        const CompiledJob& compiled = experiment_.jobs[job];
        JobRun& own = record.jobs[job];
        sampleSteps(compiled, timings_[job], quietSteps_[job], experiment_.scenario.jobs[job].steps,
                    key / job, steps_, own);
        if (!own.steps.empty()) {
            own.transfers = sampleTransfers(compiled.plan, timings_[job], key / job / Purpose::Transfers);
        }
        if (run >= runsWithTransferSamples) {
            own.transfers.samples = std::vector<WeightedSample>();
        }
    }
    if (record.jobs.size() > 1) {
        shareNetwork(key, record);
    }
    return record;
}

std::vector<Seconds> RunPlayer::idealSteps() {
    timingsHoldForAllRuns_ = false;
    timeJobs(Network(*experiment_.fabric, experiment_.scenario, RoutingScheme::Spray),
             experiment_.allocation.undrawn(), {});
    std::vector<Seconds> steps;
    for (const StepOutcome& quiet : quietSteps_) {
        steps.emplace_back(quiet.duration);
    }
    return steps;
}

void RunPlayer::timeJobs(const Network& network, std::vector<std::vector<GpuId>> placed, RandomKey key) {
    const std::unique_ptr<Router> router = makeRouter(network);
    timings_.resize(placed.size());
    quietSteps_.resize(placed.size());
    for (std::size_t job = 0; job < placed.size(); ++job) {
        const CompiledJob& compiled = experiment_.jobs[job];
        const JobPlan& plan = compiled.plan;
        JobTiming& timing = timings_[job];
        timing.gpus = std::move(placed[job]);
        timing.stages.resize(plan.stages.size());
        timing.overlapWaits.assign(plan.stages.size(), 0);
        timing.hazards = {};
        const JobRoutes routes{experiment_.scenario,     network, *router, compiled.layout, job, timing.gpus,
                               key / Purpose::Hash / job};
        for (const PlanNode& node : plan.nodes) {
            for (std::uint32_t stage = node.firstStage; stage < node.firstStage + node.stageCount; ++stage) {
                timer_.time(plan.stages[stage], routes, timing.stages[stage]);
                for (std::size_t kind = 0; kind < mishapKinds; ++kind) {
                    timing.hazards[kind] += node.repeats * timing.stages[stage].mishaps[kind].hazard();
                }
            }
        }
        quietSteps_[job] = steps_.play(compiled, timing, {});
        if (plan.overlapsCollectives()) {
            timing.overlapWaits =
                findOverlapWaits({&plan, &timing, &quietSteps_[job]}, network.capacities(), fluid_);
            quietSteps_[job] = steps_.play(compiled, timing, {});
        }
    }
}

void RunPlayer::shareNetwork(RandomKey key, RunRecord& record) {
    std::vector<SharingJob> jobs;
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        const JobSpec& spec = experiment_.scenario.jobs[job];
        const JobRun& run = record.jobs[job];
        jobs.push_back({&experiment_.jobs[job].plan, &timings_[job], &quietSteps_[job],
                        run.steps.empty() ? 0 : spec.steps, spec.priority, 1, idleTimesOf(run)});
    }
    SharingWaits waits = findSharingWaits(jobs, network().capacities(), key / Purpose::Sharing, fluid_);
    record.sharingIsExtrapolated = waits.isExtrapolated;
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        record.jobs[job].sharingWaits = inFewLevels(std::move(waits.byJob[job]));
    }
}

} // namespace stallscope
