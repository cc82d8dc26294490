#include "core/flow/flow_engine.h"

#include "core/base/cancellation.h"
#include "core/flow/inference/replica.h"
#include "core/flow/step/fair_sharing.h"
#include "core/flow/step/shared_queues.h"
#include "core/flow/step/step_sampler.h"
#include "core/flow/step/transfer_sampler.h"

#include <algorithm>

namespace stallscope {
namespace {

/// Later runs add to the mean and the extremes of transfer times, but keep no samples.
constexpr int runsWithTransferSamples = 2000;
/// A job's record of one run takes some kilobytes. Past this many records, runs keep no transfer samples and
/// simulate only the fewest steps.
constexpr std::size_t fullRecords = 64'000;

/// Splitting a step by parallelism takes up to five more walks through it.
constexpr int runsWithExposedTimes = 32;

/// Early runs simulate their own queues, for about a second in total. Their number stays within these limits.
constexpr double workOfOwnQueues = 4e7;
constexpr int minRunsWithOwnQueues = 32;
constexpr int maxRunsWithOwnQueues = 256;

Distribution idleTimesOf(const JobRun& run) {
    std::vector<WeightedSample> idle;
    for (const StepSample& step : run.steps) {
        for (std::size_t stratum = 0; stratum < strata; ++stratum) {
            idle.push_back({std::max(0.0, step.duration.at(stratum) - run.noiseFreeStep),
                            run.stratumChance.at(stratum)});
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

const RunQueues* FlowEngine::borrow() {
    if (run_ < minRunsWithOwnQueues) {
        return nullptr;
    }
    const auto lenders = static_cast<int>(std::clamp<double>(workOfOwnQueues / (1 + queuesOf(0).work),
                                                             minRunsWithOwnQueues, maxRunsWithOwnQueues));
    return run_ < lenders ? nullptr : &queuesOf(run_ % lenders);
}

const RunQueues& FlowEngine::queuesOf(int run) {
    if (memory_->find(run) == nullptr) {
        FlowEngine(experiment_, stop_, memory_).simulate(run);
    }
    return *memory_->find(run);
}

void FlowEngine::rememberQueues(RunRecord& record) {
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        const std::vector<double> executions = experiment_.jobs[job].plan.executionsPerStep();
        const std::vector<PhaseTiming>& phases = setup_.timings()[job].rates.phases;
        JobRun& own = record.jobs[job];
        for (std::size_t phase = 0; phase < phases.size(); ++phase) {
            const QueueEffects& effects = phases[phase].queues;
            const RunQueues::Phase found{1 + effects.delay / phases[phase].fluidTime, effects.fatalHazard};
            queues_.jobs[job].phases.push_back(effects.work > 0 ? std::optional(found) : std::nullopt);
            queues_.work += effects.work;
            own.queueTime += effects.work > 0 || effects.isBorrowed ? executions[phase] * effects.delay : 0;
            own.borrowsQueues = own.borrowsQueues || effects.isBorrowed;
        }
    }
    if (run_ < maxRunsWithOwnQueues) {
        memory_->store(run_, queues_);
    }
}

bool FlowEngine::setUp(int run) {
    run_ = run;
    if (setupHoldsForAllRuns_) {
        return false;
    }
    setup_.draw(experiment_.keyOfRun(run));
    setupHoldsForAllRuns_ = !experiment_.variesByRun();
    return true;
}

/// Flaps have a rate in time, so a step that jitter, losses and other jobs lengthen meets more of them. With
/// flaps, the steps are therefore simulated twice.
RunRecord FlowEngine::simulateSteps(int run) {
    setup_.countFlapsOver({});
    RunRecord record = simulateTrainingJobs(run);
    if (setup_.hasFlaps()) {
        std::vector<double> steps;
        for (const JobRun& job : record.jobs) {
            steps.push_back(job.meanStep() - job.flapTime);
        }
        setup_.countFlapsOver(steps);
        record = simulateTrainingJobs(run);
    }
    simulateInference(experiment_.keyOfRun(run), record);
    rememberQueues(record);
    return record;
}

RunRecord FlowEngine::simulateTrainingJobs(int run) {
    queues_ = {std::vector<RunQueues::Job>(experiment_.jobs.size())};
    RunRecord record{.jobs = std::vector<JobRun>(experiment_.jobs.size())};
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        JobRun& own = record.jobs[job];
        const JobTiming& timing = setup_.timings()[job];
        own.partition = timing.rates.partition;
        own.fatalHazard = timing.rates.partition.empty() ? 0 : std::numeric_limits<double>::infinity();
        const std::vector<double> executions = experiment_.jobs[job].plan.executionsPerStep();
        for (std::size_t phase = 0; phase < timing.rates.phases.size(); ++phase) {
            own.operations += executions[phase] * timing.rates.phases[phase].operations;
            own.lossTrials += executions[phase] * timing.rates.phases[phase].lossTrials;
        }
        if (timing.rates.partition.empty() && !experiment_.serves(job)) {
            simulateTraining(job, run, own);
        }
    }
    if (record.jobs.size() > 1) {
        shareNetwork(experiment_.keyOfRun(run), record);
    }
    return record;
}

void FlowEngine::simulateTraining(std::size_t job, int run, JobRun& own) {
    const RandomKey key = experiment_.keyOfRun(run) / job;
    const CompiledJob& compiled = experiment_.jobs[job];
    own.noiseFreeStep = setup_.timings()[job].noiseFree.outcome.duration;
    own.exposed =
        compiled.plan.hasSlots() && run < runsWithExposedTimes ? std::optional(ExposedTimes{}) : std::nullopt;
    const bool isFull =
        static_cast<std::size_t>(run) * experiment_.jobs.size() < fullRecords || experiment_.jobs.size() == 1;
    sampleSteps(compiled, setup_.timings()[job], experiment_.scenario.jobs[job].steps,
                isFull ? StepCount::Affordable : StepCount::Fewest, key, steps_, own);
    if (!own.steps.empty()) {
        own.transfers =
            sampleTransfers(compiled.plan, setup_.timings()[job], key / Purpose::Transfers, stop_);
    }
    if (run >= runsWithTransferSamples || !isFull) {
        own.transfers.samples = std::vector<WeightedSample>();
    }
}

void FlowEngine::shareNetwork(RandomKey key, RunRecord& record) {
    std::vector<SharingJob> jobs;
    std::vector<Background> backgrounds;
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        const JobSpec& spec = experiment_.scenario.jobs[job];
        if (JobRun& run = record.jobs[job]; !run.steps.empty()) {
            run.stepsRun =
                experiment_.scenario.hasFailures(spec) ? spec.steps : run.stepsBegun(key / job, spec.steps);
            jobs.push_back({&experiment_.jobs[job].plan, &setup_.timings()[job].rates,
                            &setup_.timings()[job].noiseFree, job, run.stepsRun, spec.priority, spec.weight,
                            idleTimesOf(run)});
        } else if (!setup_.meanLoads()[job].traffic.flows.empty()) {
            backgrounds.push_back(setup_.meanLoads()[job]);
        }
    }
    const std::span<const double> capacities = setup_.network().capacities();
    SharingWaits waits = findFairWaits(jobs, capacities, backgrounds, key / Purpose::Sharing, stop_);
    record.sharingIsExtrapolated = waits.isExtrapolated;
    for (std::size_t at = 0; at < jobs.size(); ++at) {
        record.jobs[jobs[at].number].sharingWaits = waits.byJob[at];
    }
    sharedMarks_.clear();
    if (setup_.fullConditions().congests) {
        std::vector<SharingJob> meeting;
        for (const std::size_t at : jobsMeetingInQueues(jobs, waits, capacities.size())) {
            meeting.push_back(jobs[at]);
        }
        shareQueues(meeting, key / Purpose::Sharing, !backgrounds.empty(), record);
    }
    for (JobRun& run : record.jobs) {
        run.sharingWaits = inFewLevels(std::move(run.sharingWaits));
    }
}

/// The record has these jobs' waits at max-min rates, which are replaced.
void FlowEngine::shareQueues(std::span<const SharingJob> jobs, RandomKey key, bool hasBackgrounds,
                             RunRecord& record) {
    if (jobs.empty()) {
        return;
    }
    const RunQueues* lent = borrow();
    if (lent == nullptr) {
        std::vector<std::vector<WeightedSample>> fair;
        for (const SharingJob& job : jobs) {
            fair.push_back(record.jobs[job.number].sharingWaits);
        }
        SharedQueues found = simulateSharedQueues(jobs, fair, hasBackgrounds,
                                                  {experiment_.scenario, setup_.network()}, key, stop_);
        sharedMarks_ = std::move(found.marks);
        queues_.work += found.work;
        record.sharingIsExtrapolated = record.sharingIsExtrapolated || found.isExtrapolated;
        for (std::size_t at = 0; at < jobs.size(); ++at) {
            queues_.jobs[jobs[at].number].sharing = std::move(found.byJob[at]);
        }
    }
    for (const SharingJob& job : jobs) {
        if (const std::optional<RunQueues::Sharing>& found =
                (lent ? *lent : queues_).jobs[job.number].sharing) {
            JobRun& own = record.jobs[job.number];
            own.sharingWaits = waitsGiven(*found, own.sharingWaits);
            own.fatalHazard = found->fails ? std::numeric_limits<double>::infinity() : own.fatalHazard;
            own.queueTime = Distribution(found->waits).mean() - found->fairWait;
            own.borrowsQueues = lent != nullptr;
        }
    }
}

std::vector<Neighbour> FlowEngine::neighboursIn(const RunRecord& record) const {
    std::vector<Neighbour> neighbours;
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        if (const JobRun& run = record.jobs[job]; !run.steps.empty()) {
            neighbours.push_back({&experiment_.scenario.jobs[job], &experiment_.jobs[job].plan,
                                  &setup_.timings()[job].rates, run.meanStep(),
                                  run.meanStep() * static_cast<double>(run.stepsRun)});
        }
    }
    return neighbours;
}

std::vector<Replica> FlowEngine::replicasOf(std::size_t job, const RunRecord& record) const {
    const Serving serving{experiment_, job, setup_.timings()[job].rates, setup_.network()};
    std::vector<Replica> replicas;
    for (std::uint32_t index = 0; index < replicaCount(serving); ++index) {
        replicas.emplace_back(serving, index);
    }
    addSurroundings(serving, replicas, setup_.faults(), neighboursIn(record), setup_.meanLoads());
    return replicas;
}

void FlowEngine::simulateInference(RandomKey key, RunRecord& record) const {
    const std::vector<Neighbour> neighbours = neighboursIn(record);
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        throwIfStopped(stop_);
        if (experiment_.serves(job) && setup_.timings()[job].rates.partition.empty()) {
            record.jobs[job].requests = simulateRequests(
                {experiment_, job, setup_.timings()[job].rates, setup_.network()}, setup_.faults(),
                neighbours, setup_.meanLoads(), key / job / Purpose::Requests);
        }
    }
}

} // namespace stallscope
