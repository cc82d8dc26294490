#pragma once

#include "core/flow/run_player.h"
#include "core/study/result.h"

namespace stallscope {

/// Ends each warning that the flow engine may be far off.
constexpr std::string_view packetAdvice = "Check with packets.";

std::vector<std::string> dormantFaultWarnings(const Scenario& scenario, std::span<const PlacedFault> placed);
/// What holds for every run: design problems, idle settings and approximations. `firstRun` has just played.
std::vector<std::string> setupWarnings(const Experiment& experiment, const RunPlayer& firstRun,
                                       const RunRecord& record);

/// What only many runs show.
std::vector<std::string> outcomeWarnings(const Result& result);

} // namespace stallscope
