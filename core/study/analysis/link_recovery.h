#pragma once

#include "core/study/result.h"

namespace stallscope {

/// The packets that link retry sends again in one step of the first run, on the wire's own error rates.
double replaysPerStep(const Result& result);

/// How the network answers a fault: "link retry", "plane failover in 3 ms". Empty where it does nothing.
std::string describeRecovery(const PlacedFault& fault, const Fabric& fabric, const Scenario& scenario);

} // namespace stallscope
