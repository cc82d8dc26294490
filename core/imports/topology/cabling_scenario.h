#pragma once

#include "core/imports/topology/cabling.h"
#include "core/scenario/scenario.h"

namespace stallscope {

/// A ring all-reduce without loss on that fabric, put into tiers and order. Throws InputError where no
/// endpoint hangs on a switch.
Scenario scenarioOn(const Cabling& cabling);

} // namespace stallscope
