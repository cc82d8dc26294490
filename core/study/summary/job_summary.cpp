#include "core/study/summary/job_summary.h"

#include "core/run/path_cost.h"
#include "core/scenario/jobs.h"
#include "core/study/analysis/sampled_steps.h"
#include "core/study/summary/availability_summary.h"
#include "core/study/summary/communication_summary.h"
#include "core/study/summary/completion_times.h"
#include "core/study/summary/serving_summary.h"
#include "core/study/summary/time_lost.h"
#include "core/study/summary/training_summary.h"
#include "core/transport/loss_units.h"
#include "core/transport/thresholds.h"

#include <algorithm>
#include <cmath>
#include <utility>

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
    // While a step can finish it can also be free of stalls, however the digits round.
    const double most = runs.front()->steps.empty() ? 1 : std::nextafter(1.0, 0.0);
    return {Probability{std::min(formula.mean(), most)}, estimateProportion(stalled, steps)};
}

Estimate within(Estimate estimate, double low, double high) {
    return {std::clamp(estimate.value, low, high), std::max(estimate.low, low),
            std::min(estimate.high, high)};
}

/// `resending` is what full buffers add even to the noise-free step. A host stall is no loss, so its steps
/// are left out of the slow share.
void addStepSamples(const JobRun& run, double resending, std::vector<WeightedSample>& times,
                    std::vector<WeightedSample>& stalls, Moments& slow) {
    const std::vector<WeightedSample> waits = run.waitLevels();
    constexpr std::size_t hostStall = 1 + indexOf(StallKind::HostStall);
    double slowWeight = 0;
    double judgedWeight = 0;
    for (const StepSample& step : run.steps) {
        for (std::size_t stratum = 0; stratum < strata; ++stratum) {
            const double weight = run.stratumChance.at(stratum) / static_cast<double>(run.steps.size());
            stalls.push_back({step.losses.at(stratum), weight});
            for (const WeightedSample& wait : waits) {
                times.push_back({step.duration.at(stratum) + wait.value, weight * wait.weight});
                const bool isSlow =
                    times.back().value > noticeableSlowdown * (step.duration[0] - resending + wait.value);
                judgedWeight += stratum != hostStall ? times.back().weight : 0;
                slowWeight += stratum != hostStall && isSlow ? times.back().weight : 0;
            }
        }
    }
    slow.add(judgedWeight > 0 ? slowWeight / judgedWeight : 0);
}

void summarizeSteps(const Scenario& scenario, std::span<const JobRun* const> runs, JobResult& result) {
    splitTimeLost(runs, result.idealStep, result.lostPerStep);
    if (scenario.loss.rate.value == 0 && isSensitiveToReordering(scenario) &&
        std::ranges::count(scenario.faults, FaultKind::LossyLink, &FaultSpec::kind) == 0) {
        // Nothing else makes a timer run out at random.
        result.lostPerStep.reordering += std::exchange(result.lostPerStep.loss, {});
    }
    const double resending = isLossless(scenario) ? 0 : result.lostPerStep.congestion.count();
    std::vector<WeightedSample> times;
    std::vector<WeightedSample> stalls;
    Moments slow;
    Moments mean;
    for (const JobRun* run : runs) {
        addStepSamples(*run, resending, times, stalls, slow);
        mean.add(run->meanStep());
    }
    const double alone = mean.mean() - result.lostPerStep.otherJobs.count();
    result.slowdownAgainstAlone = alone > 0 ? mean.mean() / alone : 1;
    result.stepTime = Distribution(std::move(times));
    result.stallsPerStep = Distribution(std::move(stalls));
    const double halfWidth = std::hypot(mean.estimateMean().high - mean.mean(), reachOfBorrowing(runs));
    result.meanStep = within({mean.mean(), mean.mean() - halfWidth, mean.mean() + halfWidth}, 0,
                             std::numeric_limits<double>::max());
    result.noticeablySlow = within(slow.estimateMean(), 0, 1);
}

void summarizeTraining(const Experiment& experiment, std::size_t job, std::span<const JobRun* const> runs,
                       JobResult& result) {
    const CompiledJob& compiled = experiment.jobs[job];
    const JobPlan& plan = compiled.plan;
    std::vector<Stretches> withFailures;
    if (result.availability) {
        std::vector<std::optional<RunSteps>> steps;
        for (const JobRun* run : runs) {
            steps.push_back(run->steps.empty()
                                ? std::nullopt
                                : std::optional(RunSteps{Seconds{run->meanStep()}, run->fatalHazard}));
        }
        withFailures = simulateWholeRuns(experiment, job, steps, *result.availability);
    }
    CompletionTimes completion = findCompletionTimes(experiment, job, runs, withFailures);
    result.jct = std::move(completion.jct);
    result.meanJct = completion.mean;
    result.failedRuns = completion.failedRuns;
    result.sampledJobs = std::move(completion.sampledJobs);
    result.timeByRun = std::move(completion.byRun);
    result.sampledSteps = listSampledSteps(runs);

    std::vector<const JobRun*> withSteps;
    std::ranges::copy_if(runs, std::back_inserter(withSteps),
                         [](const JobRun* run) { return !run->steps.empty(); });
    result.collectives = summarizeCollectives(plan, withSteps);
    result.transfers = summarizeTransfers(plan, withSteps);
    if (!withSteps.empty()) {
        summarizeSteps(experiment.scenario, withSteps, result);
    }
    if (result.training) {
        result.layout = describeLayout(*result.training);
        addExposedTimes(withSteps, result.training->traffic);
    }
    if (result.meanStep.value > 0) {
        result.gpuIdleShare = std::max(0.0, 1 - compiled.meanComputePerGpu().count() / result.meanStep.value);
    }
}

} // namespace

void summarizeJob(const Experiment& experiment, std::size_t job, std::span<const JobRun* const> runs,
                  JobResult& result) {
    result.name = jobName(experiment.scenario, job);
    result.steps = experiment.scenario.jobs[job].steps;
    std::vector<const JobRun*> connected;
    Moments trials;
    Moments hazard;
    double fatal = 0;
    double fatalInQueues = 0;
    const auto chanceOfFailing = [&](const JobRun& run) {
        return -std::expm1(-run.fatalHazard * static_cast<double>(result.steps));
    };
    for (const JobRun* run : runs) {
        if (run->partition.empty()) {
            connected.push_back(run);
            result.operationsPerStep = run->operations;
            trials.add(run->lossTrials);
            hazard.add(run->lossHazard);
            result.retransmission = std::max(result.retransmission, run->retransmission);
            fatalInQueues += run->fatalHazardInQueues >= run->fatalHazard / 2 ? chanceOfFailing(*run) : 0;
            fatal += chanceOfFailing(*run);
        } else if (result.firstPartition.empty()) {
            result.firstPartition = run->partition;
        }
    }
    const auto partition = static_cast<double>(runs.size() - connected.size());
    result.partitionedRuns = partition / static_cast<double>(runs.size());
    result.lossTrialsPerStep = trials.mean();
    result.failsInQueues = fatalInQueues > fatal / 2;

    if (experiment.serves(job)) {
        result.failedRuns = estimateProportion(partition, static_cast<double>(runs.size()));
        summarizeServing(experiment, job, connected, result);
        for (const JobRun* run : runs) {
            const Seconds request{run->requests.queueing + run->requests.service.total()};
            result.timeByRun.push_back(run->partition.empty() ? std::optional(request) : std::nullopt);
        }
        return;
    }
    const double own = trials.mean() * finiteHazardOf(LossTrials(experiment.scenario).chance().value);
    result.otherLossHazard = hazard.mean() > own * (1 + 1e-6) && own < 30 ? hazard.mean() - own : 0;
    result.stall = connected.empty() ? StallProbability{} : summarizeStalls(connected);
    summarizeTraining(experiment, job, runs, result);
}

std::optional<double> JobResult::gpuHoursLost() const {
    if (jct.empty()) {
        return std::nullopt;
    }
    constexpr double rounding = 1e-9;
    const double excess = jct.mean() - nonBlockingJct().count();
    return excess > rounding * jct.mean() ? static_cast<double>(gpus.size()) * excess / 3600 : 0;
}

} // namespace stallscope
