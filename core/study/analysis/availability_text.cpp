#include "core/study/analysis/availability_text.h"

#include "core/base/format.h"

#include <cmath>

namespace stallscope {

std::string describeAvailability(const AvailabilityResult& availability) {
    const double count = availability.mean.interruptionCount();
    if (std::isinf(availability.timeBetweenInterruptions.count()) &&
        availability.strip->interval >= availability.strip->work) {
        return "Goodput is " + formatGoodput(availability.goodput.value) +
               ". Nothing interrupts the job, so it saves no checkpoint.";
    }
    const RunStrip& strip = *availability.strip;
    const std::string interruptions =
        count >= 1 ? "The job is interrupted every " + formatDuration(availability.timeBetweenInterruptions)
                   : "The job has " + formatNumber(count, 2) + " interruptions on average";
    const std::string checkpoints =
        strip.interval < strip.work || !strip.isWhole
            ? ", and saves a checkpoint every " + formatDuration(strip.interval) + "."
            : ", and ends before its first checkpoint.";
    return "Goodput is " + formatGoodput(availability.goodput.value) + ". " + interruptions + checkpoints;
}

std::string formatGoodput(double share) {
    return formatNumber(100 * share, 4) + "%";
}

} // namespace stallscope
