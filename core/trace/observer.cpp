#include "core/trace/observer.h"

#include "core/base/cancellation.h"
#include "core/flow/attribution.h"
#include "core/flow/step/step_draws.h"
#include "core/flow/step/step_sampler.h"
#include "core/trace/counters.h"

#include <cmath>

namespace stallscope {
namespace {

/// Nanoseconds of steps.
constexpr double observationBudget = 3e7;
constexpr double minObserved = 6;
constexpr double maxObserved = 100;
/// A stratum with fewer steps than this among the first ones gets as many more from the rest of the job.
constexpr double rareSteps = 4;
/// Where paths change from step to step, this many sets of them are read.
constexpr std::uint32_t pathSets = 4;
constexpr double maxListedLosses = 20000;

struct PlannedStep {
    std::int64_t number = 0;
    std::optional<std::uint8_t> stratum;
    double weight = 1;
};

/// An operator has the log of the whole job, and would look up its few slow steps.
std::vector<PlannedStep> planSteps(const ReplayedRun& run, std::int64_t first) {
    const std::int64_t steps = run.experiment().scenario.jobs[run.job()].steps;
    const std::array<double, strata>& chances = run.record().jobs[run.job()].stratumChance;
    RandomStream random(run.key() / Purpose::Observation / Purpose::Completion);
    std::array<bool, strata> isRare{};
    std::vector<PlannedStep> later;
    auto left = static_cast<double>(steps - first);
    for (std::uint8_t stratum = 1; stratum < strata; ++stratum) {
        isRare.at(stratum) =
            chances.at(stratum) < 0.5 && chances.at(stratum) * static_cast<double>(first) < rareSteps;
        const double count =
            isRare.at(stratum)
                ? std::min(left, random.binomial(static_cast<double>(steps - first), chances.at(stratum)))
                : 0;
        const double seen = std::min(count, rareSteps);
        for (int at = 0; at < static_cast<int>(seen); ++at) {
            later.push_back(
                {first + static_cast<std::int64_t>(random.uniform() * static_cast<double>(steps - first)),
                 stratum, count / seen});
        }
        left -= count;
    }
    std::ranges::sort(later, {},
                      [](const PlannedStep& step) { return std::pair(step.number, step.stratum); });

    std::vector<PlannedStep> planned;
    double common = 0;
    for (std::int64_t number = 0; number < first; ++number) {
        common += isRare.at(stratumOf(run.timing(), run.key() / number)) ? 0 : 1;
    }
    for (std::int64_t number = 0; number < first; ++number) {
        planned.push_back({number, std::nullopt,
                           isRare.at(stratumOf(run.timing(), run.key() / number)) ? 1 : 1 + left / common});
    }
    planned.insert(planned.end(), later.begin(), later.end());
    return planned;
}

/// Adds to each rank the stalls of its connections in one phase of the step last replayed.
void addStalls(const ReplayedRun& run, std::uint32_t execution, double repeats, std::span<float> send,
               std::span<float> receive) {
    const std::uint32_t index = run.plan().phaseOrder[execution];
    const Phase& phase = run.plan().phases[index];
    const auto add = [&](std::pair<Rank, Rank> ends, double delay) {
        send[ends.first] += static_cast<float>(delay);
        receive[ends.second] += static_cast<float>(delay);
    };
    for (const PhaseLosses& losses : run.lossesIn(execution, maxListedLosses)) {
        if (phase.shape == PhaseShape::AllToAll) {
            // A rank's pairs stall side by side, so its longest stall counts.
            std::vector<std::pair<double, double>> longest(send.size());
            for (const StallEvent& event : losses.events) {
                const std::pair<Rank, Rank> ends = run.endsOf(execution, event);
                longest[ends.first].first = std::max(longest[ends.first].first, event.delay);
                longest[ends.second].second = std::max(longest[ends.second].second, event.delay);
            }
            for (Rank rank = 0; rank < send.size(); ++rank) {
                send[rank] += static_cast<float>(longest[rank].first);
                receive[rank] += static_cast<float>(longest[rank].second);
            }
            continue;
        }
        // A sample is scaled so as to keep the spread, and the rest of the mean is added.
        const double stretch = std::sqrt(losses.scale);
        for (const StallEvent& event : losses.events) {
            add(run.endsOf(execution, event), event.delay * stretch);
        }
        const std::span<const StallSite> sites =
            run.timing().rates.phases[index].stalls.at(losses.kind).sites();
        for (const StallSite& site : sites.first(stretch > 1 ? sites.size() : 0)) {
            add(run.endsOf(execution, {site.connection}),
                (1 - 1 / stretch) * repeats * site.messages * site.lossModel.meanDelay());
        }
    }
}

void timeStep(const ReplayedRun& run, const ReplayedStep& step, std::span<const RankPhaseTimes> executions,
              StepTimings& timings) {
    const JobPlan& plan = run.plan();
    const auto add = [](std::span<float> sums, const auto& times, double factor) {
        std::ranges::transform(sums, times, sums.begin(), [=](float sum, double time) {
            return static_cast<float>(sum + factor * time);
        });
    };
    add(timings.lateStart.addStep(), step.log.nodes.front().begin, 1);
    const std::span<float> compute = timings.compute.addStep();
    const std::span<float> send = timings.send.addStep();
    const std::span<float> receive = timings.receive.addStep();
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        const PlanNode& node = plan.nodes[index];
        const StepLog::Span& span = step.log.nodes[index];
        for (Rank rank = 0; node.kind == NodeKind::Compute && rank < plan.ranks; ++rank) {
            compute[rank] += static_cast<float>(span.end[rank] - span.begin[rank]);
        }
        for (std::uint32_t execution = node.firstPhase; execution < node.firstPhase + node.phaseCount;
             ++execution) {
            add(send, executions[plan.phaseOrder[execution]].send, node.repeats);
            add(receive, executions[plan.phaseOrder[execution]].receive, node.repeats);
            addStalls(run, execution, node.repeats, send, receive);
        }
    }
    // The engine does not say which connections these hold, so all wait alike.
    const auto held = static_cast<float>(step.log.flapDelay + step.sharingWait);
    for (const std::span<float> times : {send, receive}) {
        std::ranges::for_each(times, [=](float& time) { time += time > 0 ? held : 0; });
    }
}

PathChoice pathChoiceOf(RoutingScheme scheme) {
    if (scheme == RoutingScheme::Flowlet) {
        return PathChoice::LeastLoaded;
    }
    return scheme == RoutingScheme::Ecmp ? PathChoice::Hashed : PathChoice::Spread;
}

} // namespace

std::optional<ObservedRun> observeFirstRun(const Experiment& experiment, std::size_t job,
                                           const std::stop_token& stop) {
    if (experiment.serves(job)) {
        return std::nullopt;
    }
    // Other runs stand in for the other paths of later steps.
    const std::int64_t steps = experiment.scenario.jobs[job].steps;
    const auto sets = static_cast<std::uint32_t>(
        experiment.repicksPathsEachStep(job) ? std::min<std::int64_t>(pathSets, steps) : 1);
    std::vector<std::unique_ptr<ReplayedRun>> runs;
    std::vector<PhaseCounters> counters;
    JobTiming ideal;
    const IdealStep idealStep = findIdealTiming(experiment, job, ideal, stop);
    for (std::uint32_t number = 0; number < sets; ++number) {
        runs.push_back(std::make_unique<ReplayedRun>(experiment, job, number, stop));
        if (!runs.back()->hasSteps()) {
            return std::nullopt;
        }
        counters.push_back(countPhases(*runs.back(), ideal, stop));
    }
    const ReplayedRun& run = *runs.front();
    const JobRun& record = run.record().jobs[job];
    const std::uint32_t ranks = run.plan().ranks;
    const auto first = std::min(steps, static_cast<std::int64_t>(std::clamp(
                                           observationBudget / stepCost(experiment.jobs[job], run.timing()),
                                           minObserved, maxObserved)));

    ObservedRun observed{{.fabric = experiment.fabric.get(),
                          .pathChoice = pathChoiceOf(experiment.network.scheme()),
                          .idealStep = idealStep.nonBlocking,
                          .oversubscription = idealStep.time - idealStep.nonBlocking,
                          .timings = {run.timing().rates.gpus,
                                      {},
                                      static_cast<std::size_t>(first),
                                      RankTimes(ranks),
                                      RankTimes(ranks),
                                      RankTimes(ranks),
                                      RankTimes(ranks)},
                          .failed = record.fails(run.key(), steps)}};
    Observations& seen = observed.observations;
    seen.timings.gpus.resize(ranks);
    for (const PlannedStep& planned : planSteps(run, first)) {
        throwIfStopped(stop);
        const std::size_t set = planned.stratum ? 0 : planned.number % sets;
        observed.steps.push_back(runs[set]->idOf(planned.number, planned.stratum));
        const ReplayedStep& step = runs[set]->replay(observed.steps.back());
        seen.timings.steps.push_back(
            {planned.number, planned.weight, Seconds{step.duration}, step.log.flapDelay > 0});
        timeStep(*runs[set], step, counters[set].ranks, seen.timings);
        seen.waitBehindOthers += Seconds{step.sharingWait * planned.weight / static_cast<double>(steps)};
    }
    for (PhaseCounters& set : counters) {
        for (PhaseReading& phase : set.phases) {
            phase.executions /= sets;
            phase.stepShare /= sets;
            seen.phases.push_back(std::move(phase));
        }
    }
    const bool metFlap = std::ranges::any_of(seen.timings.steps, &TimedStep::linkWentDown) ||
                         (seen.failed && run.timing().transientFaults.fatalHazard() > record.fatalHazard / 2);
    seen.links = countLinks(run, seen.phases, metFlap);
    seen.sharedPorts = findSharedPorts(run, seen.phases);
    return observed;
}

} // namespace stallscope
