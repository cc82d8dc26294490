#include "core/run/experiment.h"

#include "core/base/cancellation.h"
#include "core/fabric/faults.h"
#include "core/run/job_routes.h"
#include "core/scenario/editing.h"
#include "core/workload/job_plan.h"

namespace stallscope {
namespace {

Scenario validated(Scenario scenario) {
    validate(scenario);
    return scenario;
}

} // namespace

Experiment::Experiment(const Scenario& source, const std::stop_token& stop)
    : Experiment(source, nullptr, stop) {}

Experiment::Experiment(Scenario source, std::shared_ptr<const Fabric> givenFabric,
                       const std::stop_token& stop)
    : scenario(validated(std::move(source))),
      fabric(givenFabric ? std::move(givenFabric)
                         : std::make_shared<const Fabric>(buildFabric(scenario.fabric))),
      network(*fabric, scenario, scenario.routing.scheme),
      hasRandomFaults(std::ranges::any_of(scenario.faults, isRandom)), allocation(scenario, *fabric) {
    for (std::size_t job = 0; job < scenario.jobs.size(); ++job) {
        throwIfStopped(stop);
        const JobSpec& spec = scenario.jobs[job];
        RankLayout layout(scenario, *fabric, allocation.undrawn()[job]);
        JobPlan plan = planJob(spec, layout, scenario, allocation.modelOf(job));
        const bool computes = plan.computePerStep().count() > 0;
        jobs.push_back({std::move(layout), std::move(plan), Jitter(computes ? spec.computeJitter : 0)});
    }
}

bool Experiment::repicksPathsEachStep(std::size_t job) const {
    return network.scheme() == RoutingScheme::Flowlet && !drawsForEachRun() &&
           scenario.hashSeparatesFlows() &&
           (everyMessageIsAFlowlet(scenario) ||
            jobs[job].plan.computePerStep() >= scenario.routing.flowletGap);
}

} // namespace stallscope
