#pragma once

#include "core/flow/step/run_record.h"
#include "core/study/result.h"

namespace stallscope {

/// Adds the mean step beyond the ideal to `lost`, split by cause. The runs must all have steps.
void splitTimeLost(std::span<const JobRun* const> runs, Seconds ideal, TimeLost& lost);

} // namespace stallscope
