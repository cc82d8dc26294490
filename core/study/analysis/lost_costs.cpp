#include "core/study/analysis/lost_costs.h"

namespace stallscope {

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
        costs.parts.push_back(
            {cause.key, cause.label, time, gpuHours, gpuHours * result.scenario.gpuHourPrice});
        costs.total.perStep += time;
        costs.total.gpuHours += gpuHours;
        costs.total.money += costs.parts.back().money;
    }
    return costs;
}

} // namespace stallscope
