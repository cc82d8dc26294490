#pragma once

#include "core/design/requirements.h"

namespace stallscope {

/// The scenario's own fabric, and then each other one whose switches have enough ports.
std::vector<FabricSpec> listFabrics(const Scenario& start, const std::set<DesignVariable>& varied);

/// The same nodes and NICs under switches that are all left on auto, at 1:1.
FabricSpec withSwitchesReset(FabricSpec fabric, Topology topology);

} // namespace stallscope
