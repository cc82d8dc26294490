#include "core/review/loss_probe.h"

#include "core/base/cancellation.h"
#include "core/base/statistics.h"
#include "core/flow/flow_engine.h"
#include "core/flow/link_meter.h"
#include "core/study/summary/availability_summary.h"

#include <cmath>

namespace stallscope {
namespace {

RunUnderLoss outcomeOfRun(const JobRun& run, const JobSpec& spec) {
    if (!run.partition.empty()) {
        return {};
    }
    if (spec.workload == Workload::Inference) {
        const RequestRecord& requests = run.requests;
        const double time = requests.queueing + requests.service.total();
        return {time, time, requests.stalled, requests.failed, run.lossTrials, run.lossHazard};
    }
    const double step = run.steps.empty() ? 0 : run.meanStep();
    return {run.steps.empty() ? std::nullopt : std::optional(step),
            step,
            -std::expm1(-run.lossHazard),
            -std::expm1(-run.fatalHazard * static_cast<double>(spec.steps)),
            run.lossTrials,
            run.lossHazard};
}

/// A job that runs out of retries restarts, so that costs time and fails only a run that gets nowhere.
void addRestarts(RunUnderLoss& outcome, const RunPlan& plan, double steps) {
    const std::optional<WholeRun> whole = expectedRun(plan);
    outcome.time = whole ? std::optional(whole->jct().count() / steps) : std::nullopt;
    outcome.failure = whole ? 0 : 1;
}

} // namespace

LossProbe::LossProbe(Scenario scenario, std::size_t job, std::stop_token stop,
                     std::optional<std::size_t> lossyLink)
    : scenario_(std::move(scenario)), job_(job), stop_(std::move(stop)), lossyLink_(lossyLink) {}

std::span<const RunUnderLoss> LossProbe::simulate(double rate, int runs) {
    if (rate > 0 && scenario_.hasFailures(job())) {
        simulate(0, 1);
    }
    std::vector<RunUnderLoss>& simulated = byRate_[rate];
    if (std::ssize(simulated) < runs) {
        (lossyLink_ ? scenario_.faults.at(*lossyLink_).loss : scenario_.loss.rate) = {rate};
        const Experiment experiment(scenario_, fabric_, stop_);
        fabric_ = experiment.fabric;
        FlowEngine engine(experiment, stop_);
        while (std::ssize(simulated) < runs) {
            throwIfStopped(stop_);
            const RunRecord record = engine.simulate(static_cast<int>(simulated.size()));
            const JobRun& run = record.jobs.at(job_);
            if (!failures_ && scenario_.hasFailures(job())) {
                failures_ = failureRatesOf(experiment, job_, run, engine.setup().timings()[job_].rates.gpus,
                                           measureLinks(experiment, engine, record));
            }
            RunUnderLoss& outcome = simulated.emplace_back(outcomeOfRun(run, job()));
            if (failures_ && outcome.time) {
                const auto steps = static_cast<double>(job().steps);
                addRestarts(
                    outcome,
                    {scenario_.reliability, *failures_, Seconds{outcome.step}, steps, run.fatalHazard},
                    steps);
            }
        }
    }
    return std::span(simulated).first(runs);
}

RunUnderLoss LossProbe::meanAt(double rate, int runs) {
    std::array<Moments, 6> sums;
    for (const RunUnderLoss& run : simulate(rate, runs)) {
        if (run.time) {
            const std::array figures{*run.time, run.step, run.stall, run.failure, run.lossTrials, run.losses};
            for (std::size_t figure = 0; figure < sums.size(); ++figure) {
                sums.at(figure).add(figures.at(figure));
            }
        }
    }
    return {sums[0].count() > 0 ? std::optional(sums[0].mean()) : std::nullopt,
            sums[1].mean(),
            sums[2].mean(),
            sums[3].mean(),
            sums[4].mean(),
            sums[5].mean()};
}

bool leavesOthersIdle(const Scenario& scenario, std::size_t job) {
    return scenario.jobs.size() > 1 && scenario.jobs.at(job).workload != Workload::Inference;
}

Scenario withOthersIdle(Scenario scenario, std::size_t job) {
    if (!leavesOthersIdle(scenario, job)) {
        return scenario;
    }
    for (JobSpec& other : scenario.jobs) {
        if (&other != &scenario.jobs[job]) {
            other.workload = Workload::Collectives;
            other.collectives.clear();
            other.steps = 1;
        }
    }
    return scenario;
}

} // namespace stallscope
