#include "core/flow/step_player.h"

#include "core/base/cancellation.h"
#include "core/base/largest.h"

#include <algorithm>
#include <utility>

namespace stallscope {

const StepOutcome& StepPlayer::play(const CompiledJob& job, const JobTiming& timing, const StepLuck& luck,
                                    StepLog* log) {
    const JobPlan& plan = job.plan;
    drawComputeFactors(job, timing, luck);
    outcome_.duration = 0;
    outcome_.upsetTime = 0;
    outcome_.losses = 0;
    outcome_.nodeTimes.resize(plan.nodes.size());
    outcome_.passTimes.resize(plan.passes.size());
    clocks_.resize(std::max(clocks_.size(), plan.nodes.size()));
    finishes_.resize(plan.nodes.size());
    if (log) {
        log->nodes.resize(plan.nodes.size());
        log->passes.resize(plan.passes.size());
        log->struck.resize(plan.passes.size());
    }
    MishapDraw ahead = luck.mishaps;
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        throwIfStopped(stop_);
        const PlanNode& node = plan.nodes[index];
        std::vector<double>& clock = clocks_[index];
        const double start = findStarts(plan, node, timing, luck, clock);
        if (log) {
            log->nodes[index].begin = clock;
        }
        const double idle = node.kind == NodeKind::Bubble ? timing.bubble : 0;
        for (Rank rank = 0; node.kind != NodeKind::Collective && rank < plan.ranks; ++rank) {
            clock[rank] += node.compute.count() * factors_[rank] + idle;
        }
        const double finish = playStages(job, timing, node, ahead, clock,
                                         node.kind == NodeKind::Collective ? start : largestOf(clock), log);
        if (log) {
            log->nodes[index].end = clock;
        }
        finishes_[index] = finish;
        outcome_.nodeTimes[index] = finish - start;
        outcome_.duration = std::max(outcome_.duration, finish);
    }
    const Upsets::FlapCost flaps = timing.upsets.drawFlaps(luck.mishaps);
    outcome_.duration += flaps.delay;
    outcome_.upsetTime += flaps.delay;
    outcome_.losses += flaps.stalls;
    if (log) {
        log->flapDelay = flaps.delay;
    }
    return outcome_;
}

/// Gives the latest.
double StepPlayer::findStarts(const JobPlan& plan, const PlanNode& node, const JobTiming& timing,
                              const StepLuck& luck, std::vector<double>& clock) {
    if (node.after.empty()) {
        clock.assign(plan.ranks, 0);
        outcome_.upsetTime = timing.upsets.delayStarts(luck.mishaps, clock);
        return largestOf(clock);
    }
    clock = clocks_[node.after.front()];
    double latest = finishes_[node.after.front()];
    for (const std::uint32_t earlier : std::span(node.after).subspan(1)) {
        std::ranges::transform(clock, clocks_[earlier], clock.begin(),
                               [](double own, double other) { return std::max(own, other); });
        latest = std::max(latest, finishes_[earlier]);
    }
    return latest;
}

void StepPlayer::drawComputeFactors(const CompiledJob& job, const JobTiming& timing, const StepLuck& luck) {
    factors_.assign(job.plan.ranks, 1);
    if (luck.jitter) {
        job.jitter.draw(*luck.jitter, factors_);
    }
    for (const RankFault& fault : timing.faults) {
        factors_[fault.rank] *= fault.spec->kind == FaultKind::SlowGpu ? fault.spec->factor : 1;
    }
}

/// `ahead` holds the hazard still to pass before the next mishap of each kind. `latest` is the latest of
/// the clocks, which it gives anew.
double StepPlayer::playStages(const CompiledJob& job, const JobTiming& timing, const PlanNode& node,
                              MishapDraw& ahead, std::span<double> clock, double latest, StepLog* log) {
    for (std::uint32_t index = node.firstPass; index < node.firstPass + node.passCount; ++index) {
        throwIfStopped(stop_);
        const StageTiming& stage = timing.stages[job.plan.passes[index]];
        const MishapDraw draw{ahead.firstArrival, ahead.key / index};
        if (log) {
            log->passes[index].begin.assign(clock.begin(), clock.end());
        }
        outcome_.losses +=
            stages_.play(job.plan.stages[job.plan.passes[index]], stage, node.repeats, draw, clock);
        if (const double wait = timing.overlapWaits[index]; wait > 0) {
            std::ranges::for_each(clock, [=](double& time) { time += wait; });
        }
        if (log) {
            log->passes[index].end.assign(clock.begin(), clock.end());
            log->struck[index] = stages_.struckPasses();
        }
        const double start = std::exchange(latest, largestOf(clock));
        outcome_.passTimes[index] = latest - start;
        for (std::size_t kind = 0; kind < lossKinds; ++kind) {
            double& arrival = ahead.firstArrival[kind];
            const double hazard = node.repeats * stage.mishaps[kind].hazard();
            arrival = arrival < hazard ? RandomStream(draw.key / Purpose::Completion / kind).exponential()
                                       : arrival - hazard;
        }
    }
    return latest;
}

} // namespace stallscope
