#include "core/study/analysis/lost_costs.h"

namespace stallscope {
namespace {

std::string_view labelIn(const Scenario& scenario, const LostTimeCause& cause) {
    if (cause.time == &TimeLost::oversubscription && paysForCells(scenario)) {
        return "cell overhead";
    }
    return cause.time == &TimeLost::oversubscription && paysForSites(scenario) ? "site bandwidth"
                                                                               : cause.label;
}

} // namespace

LostCosts priceTimeLost(const Result& result, std::size_t job) {
    const JobResult& own = result.jobs.at(job);
    constexpr Seconds hour{3600};
    const double steps = own.serving ? own.serving->replicas * own.serving->requestsPerSecond * hour.count()
                                     : static_cast<double>(own.steps);
    LostCosts costs{.total = {"total", "total"}};
    for (const LostTimeCause& cause : lostTimeCauses) {
        const Seconds time = own.lostPerStep.*cause.time;
        // A request that queues holds no GPU.
        const double gpuHours =
            cause.time == &TimeLost::queueing ? 0 : own.gpusInStep() * steps * (time / hour);
        costs.parts.push_back({cause.key, labelIn(result.scenario, cause), time, gpuHours,
                               gpuHours * result.scenario.gpuHourPrice});
        costs.parts.back().applies = (cause.time != &TimeLost::queueing || own.serving) &&
                                     (cause.time != &TimeLost::distance || !result.fabric->hasOneLatency());
        costs.total.perStep += time;
        costs.total.gpuHours += gpuHours;
        costs.total.money += costs.parts.back().money;
    }
    return costs;
}

bool paysForCells(const Scenario& scenario) {
    const FabricSpec& fabric = scenario.fabric;
    return scenario.routing.scheme == RoutingScheme::Scheduled && !fabric.custom &&
           fabric.oversubscription <= 1 && !isCoreOversubscribed(fabric);
}

bool paysForSites(const Scenario& scenario) {
    return scenario.fabric.hasSites() && scenario.fabric.oversubscription <= 1;
}

std::vector<StepPart> splitStep(const Result& result, std::size_t job) {
    const JobResult& own = result.jobs.at(job);
    const Seconds mean{own.meanStep.value};
    std::vector<StepPart> parts{
        {"compute", "compute"}, {"bubble", "pipeline bubble"}, {"communication", "communication"}};
    Seconds left = mean;
    for (const LostCost& cost : priceTimeLost(result, job).parts) {
        parts.push_back({cost.key, cost.label, std::clamp(cost.perStep, Seconds{}, left)});
        left -= parts.back().time;
    }
    const Seconds compute =
        own.serving ? Seconds{result.scenario.jobs[job].compute} : mean * (1 - own.gpuIdleShare);
    parts[0].time = std::clamp(compute, Seconds{}, left);
    parts[1].time = std::min(own.pipelineBubble, left - parts[0].time);
    parts[2].time = left - parts[0].time - parts[1].time;
    std::erase_if(parts, [&](const StepPart& part) { return part.time <= 1e-9 * mean; });
    return parts;
}

} // namespace stallscope
