#pragma once

#include "core/animation/time_warp.h"
#include "core/trace/step_trace.h"

namespace stallscope {

/// The few losses that ranks wait for longest, the worst first. No two overlap in time.
std::vector<const LossMark*> featuredLosses(const StepTrace& trace);

/// Gives a part of the step playing time by the fourth root of its length, so that parts of microseconds and
/// of seconds can both be seen. Time slows further around the featured losses, and stops at the barrier.
TimeWarp warpOf(const StepTrace& trace, std::span<const LossMark* const> featured);

} // namespace stallscope
