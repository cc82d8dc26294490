#include "core/flow/run_record.h"

namespace stallscope {

double JobRun::meanOf(std::size_t stratum) const {
    double total = 0;
    for (const StepSample& step : steps) {
        total += step.duration.at(stratum);
    }
    return steps.empty() ? quietStep : total / static_cast<double>(steps.size());
}

double JobRun::meanStepAlone() const {
    double mean = meanOf(0);
    for (std::size_t stratum = 1; stratum < strata; ++stratum) {
        mean += stratumChance.at(stratum) * (meanOf(stratum) - meanOf(0));
    }
    return mean;
}

double JobRun::meanSharingWait() const {
    double total = 0;
    double weight = 0;
    for (const WeightedSample& wait : sharingWaits) {
        total += wait.value * wait.weight;
        weight += wait.weight;
    }
    return weight > 0 ? total / weight : 0;
}

} // namespace stallscope
