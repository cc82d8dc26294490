#pragma once

#include "core/study/result.h"

namespace stallscope {

/// What a job does, in a line: "256 H100 GPUs compute for 20 ms, then run an all-reduce of 1 GiB (NVLS tree,
/// Simple, 16 channels), 1,000 times."
std::string describeJob(const Result& result, std::size_t job);

} // namespace stallscope
