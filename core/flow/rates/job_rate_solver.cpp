#include "core/flow/rates/job_rate_solver.h"

namespace stallscope {
namespace {

/// A rank that one round's collisions spare runs into the traffic of those that are behind, and loses its
/// lead.
void keepRoundsInStep(const JobPlan& plan, JobRates& rates) {
    for (const PlanNode& node : plan.nodes) {
        const auto isExchange = [&](std::uint32_t phase) {
            return plan.phases[phase].shape == PhaseShape::Exchange;
        };
        if (node.phaseCount > 1 && std::ranges::all_of(plan.phasesOf(node), isExchange)) {
            for (const std::uint32_t index : plan.phasesOf(node)) {
                PhaseTiming& phase = rates.phases[index];
                phase.roundTime = std::ranges::max(phase.connections, {}, &ConnectionTiming::send).send;
            }
        }
    }
}

} // namespace

void JobRateSolver::solve(std::size_t job, const Conditions& conditions, Congestion* congestion,
                          RandomKey runKey, JobRates& rates) {
    const CompiledJob& compiled = experiment_.jobs[job];
    const JobPlan& plan = compiled.plan;
    rates.partition.clear();
    rates.faults = faultsOfRanks(conditions.faults, std::span(rates.gpus).first(plan.ranks));
    const std::vector<float> hostDelays = hostDelaysOf(rates.faults, rates.gpus.size());
    const std::unique_ptr<Router> router = makeRouter(*conditions.network);
    const JobRoutes routes{.scenario = experiment_.scenario,
                           .network = *conditions.network,
                           .router = *router,
                           .layout = compiled.layout,
                           .job = job,
                           .gpus = rates.gpus,
                           .hashKey = hashKeyOf(runKey, job),
                           .hostDelays = hostDelays,
                           .reorders = conditions.reorders};

    rates.phases.resize(plan.phases.size());
    for (std::size_t phase = 0; phase < plan.phases.size(); ++phase) {
        phases_.solve(plan.phases[phase], routes, congestion, conditions.loses, rates.phases[phase]);
    }
    keepRoundsInStep(plan, rates);
}

} // namespace stallscope
