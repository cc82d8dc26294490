#pragma once

#include "core/fabric/faults.h"

namespace stallscope {

/// What faults do to their links for a whole run. Losses are those on the wire, before any link retry.
std::vector<Impairment> impairmentsOf(std::span<const PlacedFault> faults, const Scenario& scenario);

} // namespace stallscope
