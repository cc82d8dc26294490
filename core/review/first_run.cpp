#include "core/review/first_run.h"

#include "core/base/format.h"

#include <cmath>

namespace stallscope {

std::string howFirstRunStandsOut(const JobResult& job) {
    constexpr double minExcess = 0.05;
    const std::optional<Seconds> first = job.timeByRun.empty() ? std::nullopt : job.timeByRun.front();
    if (!first || job.meanJct.value <= 0) {
        return "";
    }
    const double excess = first->count() / job.meanJct.value - 1;
    if (std::abs(excess) < minExcess) {
        return "";
    }
    return "That run is " + formatPercent(std::abs(excess)) + (excess > 0 ? " longer" : " shorter") +
           " than the mean.";
}

} // namespace stallscope
