#pragma once

#include "core/flow/run_record.h"
#include "core/study/result.h"

namespace stallscope {

/// Splits the mean step beyond the ideal by cause. The runs must all have steps.
TimeLost splitTimeLost(std::span<const JobRun* const> runs, Seconds ideal);

} // namespace stallscope
