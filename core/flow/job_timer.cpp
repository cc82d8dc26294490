#include "core/flow/job_timer.h"

#include "core/base/cancellation.h"
#include "core/flow/shared_play.h"

namespace stallscope {
namespace {

/// The compute that comes before any collective.
double earliestSend(const JobPlan& plan) {
    std::vector<double> ends;
    double earliest = std::numeric_limits<double>::infinity();
    for (const PlanNode& node : plan.nodes) {
        double start = 0;
        for (const std::uint32_t earlier : node.after) {
            start = std::max(start, ends[earlier]);
        }
        ends.push_back(start + node.compute.count());
        earliest = node.passCount > 0 ? std::min(earliest, start) : earliest;
    }
    return earliest;
}

/// A rank that one round's collisions spare runs into the traffic of those that are behind, and loses its
/// lead.
void keepRoundsInStep(const JobPlan& plan, JobTiming& timing) {
    for (const PlanNode& node : plan.nodes) {
        const auto isExchange = [&](std::uint32_t stage) {
            return plan.stages[stage].shape == StageShape::Exchange;
        };
        if (node.passCount > 1 && std::ranges::all_of(plan.stagesOf(node), isExchange)) {
            for (const std::uint32_t index : plan.stagesOf(node)) {
                StageTiming& stage = timing.stages[index];
                stage.roundTime = std::ranges::max(stage.connections, {}, &ConnectionTiming::send).send;
            }
        }
    }
}

} // namespace

void JobTimer::time(std::size_t job, const Conditions& conditions, RandomKey runKey, JobTiming& timing) {
    const Scenario& scenario = experiment_.scenario;
    const Network& network = *conditions.network;
    const CompiledJob& compiled = experiment_.jobs[job];
    const JobPlan& plan = compiled.plan;
    // Replicas do not send at once, so what their transfers would do together is of no interest.
    const bool congests = conditions.congests && !experiment_.serves(job);

    timing.cut.clear();
    timing.upsets = {};
    timing.faults = faultsOfRanks(conditions.faults, std::span(timing.gpus).first(plan.ranks));
    const std::vector<float> hostDelays = hostDelaysOf(timing.faults, timing.gpus.size());
    const std::unique_ptr<Router> router = makeRouter(network);
    Congestion congestion(scenario, network, Congestion::Scope::OneJob, stop_);
    const JobRoutes routes{.scenario = scenario,
                           .network = network,
                           .router = *router,
                           .layout = compiled.layout,
                           .job = job,
                           .gpus = timing.gpus,
                           .hashKey = hashKeyOf(runKey, job),
                           .hostDelays = hostDelays,
                           .congestion = congests ? &congestion : nullptr,
                           .reorders = conditions.reorders};

    timing.stages.resize(plan.stages.size());
    timing.hazards = {};
    const std::vector<double> plays = plan.playsPerStep();
    for (std::size_t stage = 0; stage < plan.stages.size(); ++stage) {
        stages_.time(plan.stages[stage], routes, conditions.loses, timing.stages[stage]);
        for (std::size_t kind = 0; kind < lossKinds; ++kind) {
            timing.hazards[kind] += plays[stage] * timing.stages[stage].mishaps[kind].hazard();
        }
    }
    keepRoundsInStep(plan, timing);
    playQuietStep(compiled, network.capacities(), routes.congestion, timing);
}

void JobTimer::playQuietStep(const CompiledJob& job, std::span<const double> capacities,
                             Congestion* congestion, JobTiming& timing) {
    const JobPlan& plan = job.plan;
    timing.overlapWaits.assign(plan.passes.size(), 0);
    timing.bubble = 0;
    findCleanPasses(plan, timing);
    timing.quiet = steps_.play(job, timing, {});
    // While the pipeline fills and drains each stage works once, so a slow GPU hardly lengthens that.
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        const PlanNode& node = plan.nodes[index];
        timing.bubble += node.bubbleShare * (node.kind == NodeKind::Compute ? node.compute.count()
                                                                            : timing.quiet.nodeTimes[index]);
    }
    const std::vector<bool> overlapping = plan.overlappingNodes();
    const bool overlaps = std::ranges::count(overlapping, true) > 0;
    if (overlaps) {
        timing.overlapWaits =
            findOverlapWaits({.plan = &plan, .timing = &timing, .meetsTraffic = overlapping},
                             {capacities, congestion}, fluid_);
    }
    if (overlaps || timing.bubble > 0) {
        timing.quiet = steps_.play(job, timing, {});
    }
    // Stages are timed one by one, so ranks that run ahead would use a link's capacity a second time.
    if (plan.passes.size() > 1 ||
        (!plan.passes.empty() && plan.stages.front().shape == StageShape::Pipeline)) {
        const double shortfall =
            earliestSend(plan) + busiestLinkTime(plan, timing, capacities) - timing.quiet.duration;
        if (shortfall > 0) {
            timing.overlapWaits.back() += shortfall;
            timing.quiet = steps_.play(job, timing, {});
        }
    }
}

void JobTimer::findCleanPasses(const JobPlan& plan, JobTiming& timing) {
    for (StageTiming& stage : timing.stages) {
        stage.cleanPass.clear();
    }
    for (const PlanNode& node : plan.nodes) {
        for (const std::uint32_t index : plan.stagesOf(node)) {
            if (StageTiming& stage = timing.stages[index]; node.repeats > 1 && stage.cleanPass.empty()) {
                stage.cleanPass.resize(plan.ranks);
                passes_.play(plan.stages[index], stage, 1, {}, stage.cleanPass);
            }
        }
    }
}

double JobTimer::busiestLinkTime(const JobPlan& plan, const JobTiming& timing,
                                 std::span<const double> capacities) {
    bytes_.reset(capacities.size());
    const std::vector<double> plays = plan.playsPerStep();
    for (std::size_t stage = 0; stage < plays.size(); ++stage) {
        throwIfStopped(stop_);
        const Traffic& traffic = timing.stages[stage].traffic;
        for (const Flow& flow : traffic.flows) {
            bytes_.add(traffic.sharesOf(flow), plays[stage] * flow.bytes);
        }
    }
    double longest = 0;
    for (const ChannelId channel : bytes_.touched()) {
        longest = std::max(longest, bytes_[channel] / capacities[channel]);
    }
    return longest;
}

} // namespace stallscope
