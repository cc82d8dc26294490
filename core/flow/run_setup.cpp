#include "core/flow/run_setup.h"

#include "core/flow/path_cost.h"
#include "core/flow/requests.h"

#include <utility>

namespace stallscope {
namespace {

/// Inference leaves this much of a link even to a lower class, so that every job ends.
constexpr double leastLeftByInference = 0.05;

/// True when it depends on the draw whether a job's GPUs can talk.
bool cutsVaryByRun(const Experiment& experiment) {
    return std::ranges::any_of(experiment.scenario.faults, [&](const FaultSpec& fault) {
        return (fault.kind == FaultKind::LinkDown || fault.kind == FaultKind::SwitchDown) &&
               (isRandom(fault) || experiment.allocation.isRandom());
    });
}

/// Speeds up the links above each tier until no switch there has more capacity below it than above. Empty for
/// a fabric that is non-blocking already.
std::vector<Impairment> wideningToNonBlocking(const Fabric& fabric) {
    std::vector<double> below(fabric.vertices().size());
    std::vector<double> above(fabric.vertices().size());
    for (const Link& link : fabric.links()) {
        below[link.upper] += link.rate.gbps;
        above[link.lower] += link.rate.gbps;
    }
    std::array<double, tierCount> factors{1, 1, 1, 1};
    const auto tierOf = [&](VertexId vertex) {
        return static_cast<std::size_t>(fabric.vertices()[vertex].tier);
    };
    for (VertexId vertex = fabric.gpuCount(); vertex < above.size(); ++vertex) {
        const std::size_t tier = tierOf(vertex);
        factors.at(tier) = std::max(
            factors.at(tier), above[vertex] > 0 ? factors.at(tier - 1) * below[vertex] / above[vertex] : 1);
    }
    std::vector<Impairment> widening;
    for (LinkId link = 0; link < fabric.links().size(); ++link) {
        if (const double factor = factors.at(tierOf(fabric.links()[link].lower)); factor > 1 + 1e-9) {
            widening.push_back({link, factor});
        }
    }
    return widening;
}

bool metFullQueues(const JobTiming& timing) {
    return std::ranges::any_of(timing.stages,
                               [](const StageTiming& stage) { return !stage.queueMarks.empty(); });
}

} // namespace

Network RunSetup::evenNetwork(std::span<const Impairment> changes) const {
    // Cells and grants are part of the design, not a mishap.
    const bool isScheduled = experiment_.network.scheme() == RoutingScheme::Scheduled;
    return {*experiment_.fabric, experiment_.scenario,
            isScheduled ? RoutingScheme::Scheduled : RoutingScheme::Spray, changes};
}

Seconds RunSetup::timeUndrawn(std::size_t job, const Network& network) {
    scratch_.gpus = experiment_.allocation.undrawn()[job];
    timer_.time(job, {&network}, {}, scratch_);
    return Seconds{experiment_.serves(job) ? quietRequest({experiment_, job, scratch_, network})
                                           : scratch_.quiet.duration};
}

JobTiming RunSetup::idealTiming(std::size_t job) {
    timeUndrawn(job, evenNetwork({}));
    return std::exchange(scratch_, {});
}

std::vector<IdealStep> RunSetup::idealSteps() {
    const Network even = evenNetwork({});
    const std::vector<Impairment> widening = wideningToNonBlocking(*experiment_.fabric);
    const std::optional<Network> wide =
        widening.empty() ? std::nullopt : std::optional(evenNetwork(widening));
    std::vector<IdealStep> steps;
    for (std::size_t job = 0; job < experiment_.jobs.size(); ++job) {
        const Seconds time = timeUndrawn(job, even);
        steps.push_back({time, wide ? std::min(time, timeUndrawn(job, *wide)) : time});
    }
    return steps;
}

Conditions RunSetup::fullConditions() const {
    const Scenario& scenario = experiment_.scenario;
    return {.network = &network(),
            .faults = faults_,
            .reorders = mindsReordering(scenario),
            .congests = scenario.routing.scheme != RoutingScheme::Scheduled,
            .loses = true};
}

void RunSetup::timeJobs(RandomKey key) {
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
        if (experiment_.serves(job)) {
            meanLoads_[job] =
                meanLoadOf({experiment_, job, timing, network()}, (1 - leastLeftByInference) / servers);
            continue;
        }
        addUpsets(job, key);
    }
}

void RunSetup::findCauses(RandomKey key) {
    for (std::size_t job = 0; job < timings_.size(); ++job) {
        if (timings_[job].cut.empty() && !experiment_.serves(job)) {
            causes_[job] = causesOf(job, key);
        }
    }
}

std::optional<double> RunSetup::quietStepUnder(std::size_t job, const Conditions& conditions, RandomKey key) {
    scratch_.gpus = timings_[job].gpus;
    try {
        timer_.time(job, conditions, key, scratch_);
    } catch (const Unreachable&) {
        return std::nullopt;
    }
    return scratch_.quiet.duration;
}

QuietSteps RunSetup::causesOf(std::size_t job, RandomKey key) {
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

void RunSetup::addUpsets(std::size_t job, RandomKey key) {
    JobTiming& timing = timings_[job];
    const double step = timing.quiet.duration;
    timing.upsets = Upsets(experiment_.scenario.transport, step);
    for (const RankFault& fault : timing.faults) {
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

} // namespace stallscope
