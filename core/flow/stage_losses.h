#pragma once

#include "core/flow/stage_routes.h"
#include "core/flow/stage_timing.h"

namespace stallscope {

void clearLosses(const Scenario& scenario, StageTiming& timing);

/// Fills in where a stage can lose data and what that costs, once its rates are known.
void addLosses(const Stage& stage, const JobRoutes& routes, const StageRoutes& paths, StageTiming& timing);

} // namespace stallscope
