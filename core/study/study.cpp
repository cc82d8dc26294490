#include "core/study/study.h"

#include "core/base/cancellation.h"
#include "core/base/memory.h"
#include "core/diagnosis/diagnose.h"
#include "core/flow/attribution.h"
#include "core/flow/link_meter.h"
#include "core/study/distance_cost.h"
#include "core/study/file_findings.h"
#include "core/study/run_pool.h"
#include "core/study/summary/availability_summary.h"
#include "core/study/summary/job_summary.h"
#include "core/study/summary/split_offer.h"
#include "core/study/summary/training_summary.h"
#include "core/study/warnings.h"
#include "core/trace/observer.h"
#include "core/transport/headroom.h"

namespace stallscope {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t hotLinkCount = 10;
/// Estimates take at most this part of one thread's time.
constexpr int intervalsPerSummary = 10;

std::shared_ptr<const Result> summarize(const Experiment& experiment, Result result,
                                        std::span<const RunRecord> records, const std::stop_token& stop) {
    result.runs = static_cast<int>(records.size());
    for (std::size_t job = 0; job < result.jobs.size(); ++job) {
        throwIfStopped(stop);
        std::vector<const JobRun*> runs;
        for (const RunRecord& record : records) {
            runs.push_back(&record.jobs[job]);
        }
        summarizeJob(experiment, job, runs, result.jobs[job]);
    }
    const std::vector<std::string> outcomes = outcomeWarnings(result);
    result.warnings.insert(result.warnings.begin(), outcomes.begin(), outcomes.end());
    addFileWarnings(result.warnings, result.scenario);
    return std::make_shared<const Result>(std::move(result));
}

void addIdeal(const IdealStep& ideal, const IdealStep& withShortLinks,
              const std::optional<TrainingResult>& training, const std::vector<ParallelTraffic>& traffic,
              JobResult& job) {
    job.idealStep = ideal.time;
    job.lostPerStep.distance = ideal.nonBlocking - withShortLinks.nonBlocking;
    job.lostPerStep.oversubscription = ideal.time - ideal.nonBlocking;
    job.training = training;
    if (job.training) {
        job.training->traffic = traffic;
        addExposedTimes(withShortLinks.parts, job.training->traffic);
    }
}

void addDiagnoses(const Experiment& experiment, const RunRecord& first, Result& outline,
                  const std::stop_token& stop) {
    Observer observer(experiment, &first, stop);
    for (std::size_t job = 0; job < outline.jobs.size(); ++job) {
        if (std::optional<ObservedRun> observed = observer.observe(job)) {
            JobResult& own = outline.jobs[job];
            own.diagnosis = measuredDiagnosisOf(experiment.scenario);
            if (!own.diagnosis) {
                Diagnosis simulated = diagnose(observed->observations);
                addFileProblems(simulated, experiment.scenario);
                own.diagnosis = std::make_shared<const Diagnosis>(std::move(simulated));
            }
            own.timings = std::make_shared<const StepTimings>(std::move(observed->timings));
            own.timedSteps = std::move(observed->steps);
        }
    }
}

void offerFasterSplits(const Experiment& experiment, const RunRecord& first,
                       std::span<std::optional<TrainingResult>> trainings, const std::stop_token& stop) {
    for (std::size_t job = 0; job < trainings.size(); ++job) {
        if (std::optional<TrainingResult>& training = trainings[job];
            training && training->fits && !first.jobs[job].steps.empty()) {
            training->offer = findFasterSplit(experiment, job, first.jobs[job].meanStep(), stop);
        }
    }
}

/// Fills in what a result takes from its first run.
void describeSetup(const Experiment& experiment, const FlowEngine& engine, const RunRecord& record,
                   Result& outline) {
    outline.loads = std::make_shared<const LinkLoads>(measureLinks(experiment, engine, record));
    outline.faults = std::make_shared<const std::vector<PlacedFault>>(engine.setup().faults().begin(),
                                                                      engine.setup().faults().end());
    outline.hotLinks = hottestLinks(*outline.loads, hotLinkCount);
    outline.warnings = setupWarnings(experiment, engine, record);
    if (std::optional<std::string> error = findHeadroomError(experiment.scenario, *experiment.fabric)) {
        outline.warnings.insert(outline.warnings.begin(), *std::move(error));
    }
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        outline.jobs.push_back({.gpus = engine.setup().timings()[job].rates.gpus});
        if (const std::optional<FailureRates> rates =
                failureRatesOf(experiment, job, record.jobs[job], outline.jobs.back().gpus, *outline.loads)) {
            outline.jobs.back().availability = {*rates};
        }
    }
}

std::shared_ptr<const Result> simulateAllRuns(const Experiment& experiment, const StudyOptions& options,
                                              const std::stop_token& stop) {
    const Clock::time_point began = Clock::now();
    Result outline{.scenario = experiment.scenario, .fabric = experiment.fabric};
    std::vector<std::vector<ParallelTraffic>> traffic;
    const auto describeFirstRun = [&](const FlowEngine& engine, const RunRecord& record) {
        describeSetup(experiment, engine, record, outline);
        for (std::size_t job = 0; job < record.jobs.size(); ++job) {
            traffic.push_back(measureParallelisms(experiment, job, engine.setup()));
        }
    };
    RunPool pool(experiment, options.threads, describeFirstRun, stop);
    const std::vector<IdealStep> idealSteps = findIdealSteps(experiment, stop);
    const std::vector<IdealStep> withShortLinks = findStepsWithShortLinks(experiment, idealSteps, stop);
    std::vector<std::optional<TrainingResult>> trainings;
    for (std::size_t job = 0; job < experiment.jobs.size(); ++job) {
        trainings.push_back(describeTraining(experiment, job, withShortLinks[job]));
    }
    const Inventory inventory = takeInventory(*experiment.fabric);
    if (!options.onEstimate) {
        pool.useThreads();
    }

    const auto examineFirstRun = [&](const RunRecord& first) {
        releaseFreeMemory(experiment.fabric->gpuCount());
        addDiagnoses(experiment, first, outline, stop);
        releaseFreeMemory(experiment.fabric->gpuCount());
        offerFasterSplits(experiment, first, trainings, stop);
    };
    const ProgressSchedule& schedule = options.schedule;
    Clock::time_point nextEstimate = began;
    bool isDiagnosisPending = options.diagnoses;
    for (bool isFirst = true;; isFirst = false) {
        const std::span<const RunRecord> records = pool.waitForMore(nextEstimate);
        const bool isLast = std::ssize(records) == experiment.scenario.runs;
        if (isDiagnosisPending && isLast) {
            examineFirstRun(records.front());
        }
        const Clock::time_point before = Clock::now();
        if (isLast || options.onEstimate) {
            outline.inventory = inventory;
            for (std::size_t job = 0; job < idealSteps.size(); ++job) {
                addIdeal(idealSteps[job], withShortLinks[job], trainings[job], traffic[job],
                         outline.jobs[job]);
            }
            std::shared_ptr<const Result> result = summarize(experiment, outline, records, stop);
            if (isLast) {
                return result;
            }
            options.onEstimate(std::move(result));
        }
        const Clock::time_point now = Clock::now();
        nextEstimate = now + std::max(std::clamp<Clock::duration>((now - began) / 2, schedule.minInterval,
                                                                  schedule.maxInterval),
                                      (now - before) * intervalsPerSummary);
        if (isFirst && options.onEstimate) {
            pool.waitForAll(now + schedule.holdAfterFirst);
        }
        if (isDiagnosisPending && Clock::now() - began > schedule.diagnosisDelay) {
            // It takes a core, and as much memory as a run.
            pool.useThreads(1);
            examineFirstRun(records.front());
            isDiagnosisPending = false;
        }
        pool.useThreads();
    }
}

} // namespace

std::shared_ptr<const Result> runStudy(const Scenario& scenario, const StudyOptions& options,
                                       const std::stop_token& stop) {
    try {
        const Experiment experiment(scenario, options.fabric, stop);
        return simulateAllRuns(experiment, options, stop);
    } catch (const Cancelled&) {
        return nullptr;
    }
}

} // namespace stallscope
