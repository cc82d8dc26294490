#pragma once

#include "core/packet/state/packet_run.h"
#include "core/run/experiment.h"
#include "core/study/result.h"

#include <span>

namespace stallscope {

/// The packet engine's result. It takes from the flow engine's, for the same scenario, what is not measured:
/// the fabric, the ideal step, the stall probability by formula and the offered loads.
Result summarizePacketRuns(const Experiment& experiment, const Result& flow, std::span<const PacketRun> runs);

} // namespace stallscope
