#pragma once

#include "core/trace/replayed_run.h"
#include "core/trace/step_trace.h"

namespace stallscope {

/// Follows the step that `run` has just replayed back from its last rank, and fills in the trace's critical
/// path.
void findCriticalPath(const ReplayedRun& run, const ReplayedStep& step, StepTrace& trace,
                      const std::stop_token& stop);

} // namespace stallscope
