#pragma once

#include "core/trace/replayed_run.h"
#include "core/trace/step_trace.h"

namespace stallscope {

/// A few requests at every replica of an inference job, around the first loss that any of them meets.
StepTrace traceRequests(const ReplayedRun& run, const std::stop_token& stop);

} // namespace stallscope
