#include "core/flow/rates/job_rate_solver.h"

namespace stallscope {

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
}

} // namespace stallscope
