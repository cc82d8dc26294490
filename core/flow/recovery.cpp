#include "core/flow/recovery.h"

namespace stallscope {

ByMishap<Setback> setbacksOf(const Exposure& exposure, const Scenario& scenario) {
    const Seconds cost = scenario.transport.timeout + exposure.soloTime / exposure.message.operations;
    return {Setback{exposure.message.operations, scenario.loss.rate.value, cost.count()}};
}

double lossTrials(const Exposure& exposure, const Scenario& /*scenario*/) {
    return exposure.message.operations;
}

} // namespace stallscope
