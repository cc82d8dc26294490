#include "core/flow/run_player.h"

#include "core/flow/requests.h"
#include "core/flow/shared_play.h"
#include "core/flow/step_sampler.h"
#include "core/flow/transfer_sampler.h"

#include <algorithm>

namespace stallscope {
namespace {

/// Later runs add to the mean and the extremes of transfer times, but keep no samples.
constexpr int runsWithTransferSamples = 2000;
/// Telling the causes of a slow quiet step apart takes up to three more timings.
constexpr int runsWithCauses = 32;
/// Inference leaves this much of a link even to a lower class, so that every job ends.
constexpr double leastLeftByInference = 0.05;

bool serves(const Experiment& experiment, std::size_t job) {
    return experiment.scenario.jobs[job].workload == Workload::Inference;
}

/// True when it depends on the draw whether a job's GPUs can talk.
bool cutsVaryByRun(const Experiment& experiment) {
    return std::ranges::any_of(experiment.scenario.faults, [&](const FaultSpec& fault) {
        return (fault.kind == FaultKind::LinkDown || fault.kind == FaultKind::SwitchDown) &&
               (isRandom(fault) || experiment.allocation.isRandom());
    });
}

bool metFullQueues(const JobTiming& timing) {
    return std::ranges::any_of(timing.stages,
                               [](const StageTiming& stage) { return !stage.queueMarks.empty(); });
}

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
        timeJobs(key, run < runsWithCauses || !experiment_.variesByRun());
        timingsHoldForAllRuns_ = !experiment_.variesByRun();
    }
    RunRecord record{.jobs = std::vector<JobRun>(experiment_.jobs.size())};
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        JobRun& own = record.jobs[job];
        const JobTiming& timing = timings_[job];
        own.cut = timing.cut;
        own.fatalHazard = timing.cut.empty() ? 0 : std::numeric_limits<double>::infinity();
        const std::vector<double> plays = experiment_.jobs[job].plan.playsPerStep();
        for (std::size_t stage = 0; stage < timing.stages.size(); ++stage) {
            own.operations += plays[stage] * timing.stages[stage].operations;
            own.lossTrials += plays[stage] * timing.stages[stage].lossTrials;
        }
        if (timing.cut.empty() && !serves(experiment_, job)) {
            playTraining(job, run, own);
        }
    }
    if (record.jobs.size() > 1) {
        shareNetwork(key, record);
    }
    playInference(key, record);
    return record;
}

std::vector<Seconds> RunPlayer::idealSteps() {
    // Cells and grants are part of the design, not a mishap.
    const bool isScheduled = experiment_.network.scheme() == RoutingScheme::Scheduled;
    const Network even(*experiment_.fabric, experiment_.scenario,
                       isScheduled ? RoutingScheme::Scheduled : RoutingScheme::Spray);
    std::vector<Seconds> steps;
    for (std::size_t job = 0; job < experiment_.jobs.size(); ++job) {
        scratch_.gpus = experiment_.allocation.undrawn()[job];
        timer_.time(job, {&even}, {}, scratch_);
        steps.emplace_back(serves(experiment_, job) ? quietRequest({experiment_, job, scratch_, even})
                                                    : scratch_.quiet.duration);
    }
    return steps;
}

Conditions RunPlayer::fullConditions() const {
    const Scenario& scenario = experiment_.scenario;
    return {.network = &network(),
            .faults = faults_,
            .reorders = scenario.routing.reordersPackets() &&
                        scenario.transport.protocol == Protocol::GoBackN &&
                        scenario.routing.pathSkew.count() > 0,
            .congests = scenario.routing.scheme != RoutingScheme::Scheduled,
            .loses = true};
}

void RunPlayer::timeJobs(RandomKey key, bool withCauses) {
    if (timings_.empty() || experiment_.hasRandomFaults) {
        faults_ = placeFaults(*experiment_.fabric, experiment_.scenario, key);
        impaired_.reset();
        if (const std::vector<Impairment> impairments = impairmentsOf(faults_); !impairments.empty()) {
            impaired_.emplace(*experiment_.fabric, experiment_.scenario, experiment_.network.scheme(),
                              impairments);
        }
    }
    std::vector<std::vector<GpuId>> placed = experiment_.allocation.draw(key / Purpose::Placement);
    timings_.resize(placed.size());
    causes_.assign(placed.size(), std::nullopt);
    meanLoads_.assign(placed.size(), {});
    const auto servers = static_cast<double>(
        std::ranges::count(experiment_.scenario.jobs, Workload::Inference, &JobSpec::workload));
    for (std::size_t job = 0; job < placed.size(); ++job) {
        JobTiming& timing = timings_[job];
        timing.gpus = std::move(placed[job]);
        try {
            timer_.time(job, fullConditions(), key, timing);
        } catch (const Unreachable& cut) {
            if (!cutsVaryByRun(experiment_)) {
                throw;
            }
            timing.cut = cut.what();
            timing.stages.clear();
            continue;
        }
        if (serves(experiment_, job)) {
            meanLoads_[job] =
                meanLoadOf({experiment_, job, timing, network()}, (1 - leastLeftByInference) / servers);
            continue;
        }
        addUpsets(job, key);
        causes_[job] = withCauses ? std::optional(findCauses(job, key)) : std::nullopt;
    }
}

std::optional<double> RunPlayer::quietStepUnder(std::size_t job, const Conditions& conditions,
                                                RandomKey key) {
    scratch_.gpus = timings_[job].gpus;
    try {
        timer_.time(job, conditions, key, scratch_);
    } catch (const Unreachable&) {
        return std::nullopt;
    }
    return scratch_.quiet.duration;
}

QuietSteps RunPlayer::findCauses(std::size_t job, RandomKey key) {
    const JobTiming* latest = &timings_[job];
    Conditions conditions = fullConditions();
    conditions.loses = false;
    const auto retime = [&](bool matters) {
        latest = matters && quietStepUnder(job, conditions, key) ? &scratch_ : latest;
        return latest->quiet.duration;
    };
    QuietSteps steps;
    conditions.network = &experiment_.network;
    conditions.faults = {};
    steps.withCongestion = retime(network().isImpaired() || !latest->faults.empty());
    conditions.congests = false;
    steps.withReordering = retime(metFullQueues(*latest));
    steps.withCollisions = retime(std::exchange(conditions.reorders, false));
    return steps;
}

void RunPlayer::addUpsets(std::size_t job, RandomKey key) {
    JobTiming& timing = timings_[job];
    const double step = timing.quiet.duration;
    timing.upsets = Upsets(experiment_.scenario.transport, step);
    for (const JobTiming::RankFault& fault : timing.faults) {
        if (fault.spec->kind == FaultKind::LateProcess) {
            timing.upsets.addPause(fault.rank, *fault.spec);
        }
    }

    const FlappingLinks flapping(network(), faults_);
    std::vector<Upsets::Flap> flaps(flapping.flaps().begin(), flapping.flaps().end());
    const std::vector<double> plays = experiment_.jobs[job].plan.playsPerStep();
    for (std::size_t stage = 0; stage < plays.size(); ++stage) {
        const StageTiming& own = timing.stages[stage];
        flapping.addUse(own.traffic.shares, plays[stage] * own.fluidTime / step, flaps);
    }
    std::optional<double> detouredStep;
    if (std::ranges::any_of(
            flaps, [](const Upsets::Flap& flap) { return flap.busyShare > 0 && flap.dark < flap.outage; })) {
        std::vector<Impairment> impairments = impairmentsOf(faults_);
        impairments.insert(impairments.end(), flapping.avoided().begin(), flapping.avoided().end());
        const Network detoured(*experiment_.fabric, experiment_.scenario, network().scheme(), impairments);
        Conditions conditions = fullConditions();
        conditions.network = &detoured;
        conditions.loses = false;
        detouredStep = quietStepUnder(job, conditions, key);
    }
    for (Upsets::Flap& flap : flaps) {
        flap.detourLoss = flap.dark < flap.outage ? std::max(0.0, 1 - step / detouredStep.value_or(step)) : 0;
        timing.upsets.addFlap(flap);
    }
    for (const Mishap kind : {Mishap::Flap, Mishap::Pause}) {
        timing.hazards[indexOf(kind)] = timing.upsets.hazard(kind);
    }
}

void RunPlayer::playTraining(std::size_t job, int run, JobRun& own) {
    const RandomKey key = experiment_.keyOfRun(run) / job;
    const CompiledJob& compiled = experiment_.jobs[job];
    own.quietStep = timings_[job].quiet.duration;
    own.causes = causes_[job];
    sampleSteps(compiled, timings_[job], experiment_.scenario.jobs[job].steps, key, steps_, own);
    if (!own.steps.empty()) {
        own.transfers = sampleTransfers(compiled.plan, timings_[job], key / Purpose::Transfers);
    }
    if (run >= runsWithTransferSamples) {
        own.transfers.samples = std::vector<WeightedSample>();
    }
}

void RunPlayer::shareNetwork(RandomKey key, RunRecord& record) {
    std::vector<SharingJob> jobs;
    std::vector<JobRun*> runs;
    std::vector<Background> backgrounds;
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        const JobSpec& spec = experiment_.scenario.jobs[job];
        if (JobRun& run = record.jobs[job]; !run.steps.empty()) {
            jobs.push_back({&experiment_.jobs[job].plan, &timings_[job], spec.steps, spec.priority,
                            spec.weight, idleTimesOf(run)});
            runs.push_back(&run);
        } else if (!meanLoads_[job].traffic.flows.empty()) {
            backgrounds.push_back(meanLoads_[job]);
        }
    }
    Congestion congestion(experiment_.scenario, network());
    SharingWaits waits = findSharingWaits(
        jobs, {network().capacities(), fullConditions().congests ? &congestion : nullptr, backgrounds},
        key / Purpose::Sharing, fluid_);
    sharedMarks_ = congestion.takeMarks();
    record.sharingIsExtrapolated = waits.isExtrapolated;
    for (std::size_t at = 0; at < runs.size(); ++at) {
        runs[at]->sharingWaits = inFewLevels(std::move(waits.byJob[at]));
    }
}

void RunPlayer::playInference(RandomKey key, RunRecord& record) const {
    std::vector<Neighbour> neighbours;
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        if (!record.jobs[job].steps.empty()) {
            neighbours.push_back({&experiment_.scenario.jobs[job], &experiment_.jobs[job].plan,
                                  &timings_[job], record.jobs[job].meanStep()});
        }
    }
    for (std::size_t job = 0; job < record.jobs.size(); ++job) {
        if (serves(experiment_, job) && timings_[job].cut.empty()) {
            record.jobs[job].requests = playRequests({experiment_, job, timings_[job], network()}, faults_,
                                                     neighbours, meanLoads_, key / job / Purpose::Requests);
        }
    }
}

} // namespace stallscope
