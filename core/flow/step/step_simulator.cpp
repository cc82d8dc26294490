#include "core/flow/step/step_simulator.h"

#include "core/base/algorithms.h"
#include "core/base/cancellation.h"

#include <algorithm>
#include <utility>

namespace stallscope {

const StepOutcome& StepSimulator::simulateStep(const Inputs& inputs, const StepDraws& draws, StepLog* log) {
    const JobPlan& plan = inputs.job.plan;
    drawComputeFactors(inputs, draws);
    outcome_.duration = 0;
    outcome_.losses = 0;
    outcome_.nodeTimes.resize(plan.nodes.size());
    outcome_.phaseTimes.resize(plan.phaseOrder.size());
    starts_.assign(plan.ranks, 0);
    outcome_.transientFaultTime = inputs.transientFaults.delayStarts(draws.stalls, starts_);
    if (plan.hasSlots()) {
        slots_.simulate(plan, inputs.rates, inputs.delays, factors_, starts_, draws.stalls, outcome_);
    } else {
        simulateNodes(inputs, draws.stalls, log);
    }
    const TransientFaults::FlapCost flaps = inputs.transientFaults.drawFlaps(draws.stalls);
    outcome_.duration += flaps.delay;
    outcome_.transientFaultTime += flaps.delay;
    outcome_.flapTime = flaps.delay;
    outcome_.losses += flaps.stalls;
    if (log) {
        log->starts = starts_;
        log->factors = factors_;
        log->slotLog = plan.hasSlots() ? slots_.log() : SlotLog{};
        log->phaseTimes = outcome_.phaseTimes;
        log->flapDelay = flaps.delay;
        log->flapEnd = flaps.end;
    }
    return outcome_;
}

void StepSimulator::simulateNodes(const Inputs& inputs, StallDraw ahead, StepLog* log) {
    const JobPlan& plan = inputs.job.plan;
    clocks_.resize(std::max(clocks_.size(), plan.nodes.size()));
    finishes_.resize(plan.nodes.size());
    if (log) {
        log->nodes.resize(plan.nodes.size());
        log->executions.resize(plan.phaseOrder.size());
        log->draws.resize(plan.phaseOrder.size());
    }
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        throwIfStopped(stop_);
        const PlanNode& node = plan.nodes[index];
        std::vector<double>& clock = clocks_[index];
        const double start = findStarts(node, clock);
        if (log) {
            log->nodes[index].begin = clock;
        }
        for (Rank rank = 0; node.kind == NodeKind::Compute && rank < plan.ranks; ++rank) {
            clock[rank] += node.compute.count() * factors_[rank];
        }
        const double finish = simulatePhases(
            inputs, node, ahead, clock, node.kind == NodeKind::Collective ? start : largestOf(clock), log);
        if (log) {
            log->nodes[index].end = clock;
        }
        finishes_[index] = finish;
        outcome_.nodeTimes[index] = finish - start;
        outcome_.duration = std::max(outcome_.duration, finish);
    }
}

/// Gives the latest.
double StepSimulator::findStarts(const PlanNode& node, std::vector<double>& clock) {
    if (node.after.empty()) {
        clock = starts_;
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

void StepSimulator::drawComputeFactors(const Inputs& inputs, const StepDraws& draws) {
    factors_.assign(inputs.job.plan.ranks, 1);
    if (draws.jitter) {
        inputs.job.jitter.draw(*draws.jitter, factors_);
    }
    for (const RankFault& fault : inputs.rates.faults) {
        factors_[fault.rank] *= fault.spec->kind == FaultKind::SlowGpu ? fault.spec->factor : 1;
    }
}

/// `ahead` holds the hazard still to pass before the next stall event of each kind. `latest` is the latest of
/// the clocks, which it gives anew.
double StepSimulator::simulatePhases(const Inputs& inputs, const PlanNode& node, StallDraw& ahead,
                                     std::span<double> clock, double latest, StepLog* log) {
    for (std::uint32_t index = node.firstPhase; index < node.firstPhase + node.phaseCount; ++index) {
        throwIfStopped(stop_);
        const PhaseTiming& phase = inputs.rates.phases[inputs.job.plan.phaseOrder[index]];
        const StallDraw draw{ahead.firstArrival, ahead.key / index};
        if (log) {
            log->executions[index].begin.assign(clock.begin(), clock.end());
        }
        if (const double launch = node.launch.count(); launch > 0 && index == node.firstPhase) {
            std::ranges::for_each(clock, [=](double& time) { time += launch; });
        }
        outcome_.losses +=
            phases_.simulate(inputs.job.plan.phases[inputs.job.plan.phaseOrder[index]], phase, draw, clock);
        if (const double wait = inputs.delays.overlapWaits[index]; wait > 0) {
            std::ranges::for_each(clock, [=](double& time) { time += wait; });
        }
        if (log) {
            log->executions[index].end.assign(clock.begin(), clock.end());
            log->draws[index] = draw;
        }
        const double start = std::exchange(latest, largestOf(clock));
        outcome_.phaseTimes[index] = latest - start;
        for (std::size_t kind = 0; kind < lossKinds; ++kind) {
            double& arrival = ahead.firstArrival[kind];
            const double hazard = phase.stalls[kind].hazard();
            arrival = arrival < hazard ? RandomStream(draw.key / Purpose::Completion / kind).exponential()
                                       : arrival - hazard;
        }
    }
    return latest;
}

} // namespace stallscope
