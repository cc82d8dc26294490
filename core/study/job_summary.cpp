#include "core/study/job_summary.h"

#include "core/scenario/editing.h"
#include "core/study/completion_times.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

constexpr double noticeableSlowdown = 1.1;

StallProbability summarizeStalls(std::span<const JobRun* const> runs) {
    Moments formula;
    double steps = 0;
    double stalled = 0;
    for (const JobRun* run : runs) {
        formula.add(-std::expm1(-run->lossHazard));
        steps += run->naturalSteps;
        stalled += run->stalledSteps;
    }
    // While a step can finish it can also be clean, however the digits round.
    const double most = runs.front()->steps.empty() ? 1 : std::nextafter(1.0, 0.0);
    return {Probability{std::min(formula.mean(), most)}, estimateProportion(stalled, steps)};
}

Estimate within(Estimate estimate, double low, double high) {
    return {std::clamp(estimate.value, low, high), std::max(estimate.low, low),
            std::min(estimate.high, high)};
}

void addStepSamples(const JobRun& run, std::vector<WeightedSample>& times,
                    std::vector<WeightedSample>& stalls, Moments& slow) {
    const std::vector<WeightedSample> waits =
        run.sharingWaits.empty() ? std::vector<WeightedSample>{{0, 1}} : run.sharingWaits;
    double allWaits = 0;
    for (const WeightedSample& wait : waits) {
        allWaits += wait.weight;
    }
    double slowShare = 0;
    for (const StepSample& step : run.steps) {
        for (std::size_t stratum = 0; stratum < strata; ++stratum) {
            const double weight = run.stratumChance.at(stratum) / static_cast<double>(run.steps.size());
            stalls.push_back({step.losses.at(stratum), weight});
            for (const WeightedSample& wait : waits) {
                times.push_back({step.duration.at(stratum) + wait.value, weight * wait.weight / allWaits});
                const bool isSlow = times.back().value > noticeableSlowdown * (step.duration[0] + wait.value);
                slowShare += isSlow ? times.back().weight : 0;
            }
        }
    }
    slow.add(slowShare);
}

void summarizeSteps(std::span<const JobRun* const> runs, JobResult& result) {
    std::vector<WeightedSample> times;
    std::vector<WeightedSample> stalls;
    Moments slow;
    Moments mean;
    const double share = 1 / static_cast<double>(runs.size());
    TimeLost& lost = result.lostPerStep;
    for (const JobRun* run : runs) {
        addStepSamples(*run, times, stalls, slow);
        mean.add(run->meanStep());
        lost.collisions += share * (Seconds{run->quietStep} - result.idealStep);
        lost.jitter += share * Seconds{run->meanOf(0) - run->quietStep};
        lost.loss += share * Seconds{run->meanStepAlone() - run->meanOf(0)};
        lost.otherJobs += share * Seconds{run->meanSharingWait()};
    }
    result.stepTime = Distribution(std::move(times));
    result.stallsPerStep = Distribution(std::move(stalls));
    result.meanStep = within(mean.estimateMean(), 0, std::numeric_limits<double>::max());
    result.noticeablySlow = within(slow.estimateMean(), 0, 1);
}

/// Other jobs stretch all of a job's communication alike.
double sharingStretch(const JobPlan& plan, const JobRun& run) {
    double communication = 0;
    for (std::size_t node = 0; node < plan.nodes.size(); ++node) {
        communication += plan.nodes[node].kind == NodeKind::Collective ? run.nodeTimes[node] : 0;
    }
    return communication > 0 ? 1 + run.meanSharingWait() / communication : 1;
}

std::optional<TransferTimes> summarizeTransfers(const JobPlan& plan, std::span<const JobRun* const> runs) {
    TransferRecord all;
    for (const JobRun* run : runs) {
        const TransferRecord& own = run->transfers;
        const double stretch = sharingStretch(plan, *run);
        all.count += own.count;
        all.total += own.total * stretch;
        all.min = std::min(all.min, own.min * stretch);
        all.max = std::max(all.max, own.max * stretch);
        for (const WeightedSample& sample : own.samples) {
            all.samples.push_back({sample.value * stretch, sample.weight});
        }
    }
    if (all.count == 0) {
        return std::nullopt;
    }
    const auto inside = [&](double time) { return Seconds{std::clamp(time, all.min, all.max)}; };
    return TransferTimes{Seconds{all.min}, inside(all.total / all.count),
                         inside(Distribution(std::move(all.samples)).quantile(0.99)), Seconds{all.max}};
}

std::vector<CollectiveResult> summarizeCollectives(const JobPlan& plan, std::span<const JobRun* const> runs) {
    std::vector<Moments> times(plan.nodes.size());
    for (const JobRun* run : runs) {
        const double stretch = sharingStretch(plan, *run);
        for (std::size_t node = 0; node < times.size(); ++node) {
            times[node].add(run->nodeTimes[node] * stretch / plan.nodes[node].repeats);
        }
    }
    std::vector<CollectiveResult> collectives;
    for (std::size_t index = 0; index < times.size(); ++index) {
        const PlanNode& node = plan.nodes[index];
        if (node.kind != NodeKind::Collective) {
            continue;
        }
        CollectiveResult& collective = collectives.emplace_back(CollectiveResult{.label = node.label});
        if (!runs.empty()) {
            collective.time = Seconds{times[index].mean()};
        }
        if (node.stageCount > 0 && times[index].mean() > 0) {
            collective.algorithmBandwidth = DataRate{node.size.asDouble() * 8e-9 / times[index].mean()};
            collective.busBandwidth = DataRate{collective.algorithmBandwidth->gbps * node.busFactor};
        }
    }
    return collectives;
}

} // namespace

JobResult outlineJob(const Experiment& experiment, std::size_t job, const JobTiming& firstRun) {
    JobResult result{.name = jobName(experiment.scenario, job),
                     .gpus = firstRun.gpus,
                     .steps = experiment.scenario.jobs[job].steps};
    for (const PlanNode& node : experiment.jobs[job].plan.nodes) {
        for (const StageTiming& stage :
             std::span(firstRun.stages).subspan(node.firstStage, node.stageCount)) {
            result.operationsPerStep += node.repeats * stage.operations;
            result.lossTrialsPerStep += node.repeats * stage.lossTrials;
        }
    }
    return result;
}

void summarizeJob(const Experiment& experiment, std::size_t job, std::span<const JobRun* const> runs,
                  JobResult& result) {
    const CompiledJob& compiled = experiment.jobs[job];
    result.stall = summarizeStalls(runs);
    CompletionTimes completion = findCompletionTimes(experiment, job, runs);
    result.jct = std::move(completion.jct);
    result.meanJct = completion.mean;
    result.failedRuns = completion.failedRuns;

    std::vector<const JobRun*> withSteps;
    std::ranges::copy_if(runs, std::back_inserter(withSteps),
                         [](const JobRun* run) { return !run->steps.empty(); });
    result.collectives = summarizeCollectives(compiled.plan, withSteps);
    result.transfers = summarizeTransfers(compiled.plan, withSteps);
    if (!withSteps.empty()) {
        summarizeSteps(withSteps, result);
    }
    if (result.meanStep.value > 0) {
        const double computing = compiled.plan.computePerStep().count() * compiled.jitter.mean();
        result.gpuIdleShare = std::max(0.0, 1 - computing / result.meanStep.value);
    }
}

std::optional<double> JobResult::gpuHoursLost() const {
    if (jct.empty()) {
        return std::nullopt;
    }
    return static_cast<double>(gpus.size()) * std::max(0.0, jct.mean() - idealJct().count()) / 3600;
}

} // namespace stallscope
