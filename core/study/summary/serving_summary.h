#pragma once

#include "core/flow/step/run_record.h"
#include "core/run/experiment.h"
#include "core/study/result.h"

namespace stallscope {

/// Fills in an inference job's figures. None of the runs may be partitioned.
void summarizeServing(const Experiment& experiment, std::size_t job, std::span<const JobRun* const> runs,
                      JobResult& result);

} // namespace stallscope
