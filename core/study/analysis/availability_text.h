#pragma once

#include "core/study/result.h"

namespace stallscope {

/// "Goodput is 90.1%. The job is interrupted every 2 h 54 min, and saves a checkpoint every 7 min 36 s."
/// A run must have finished.
std::string describeAvailability(const AvailabilityResult& availability);

/// "90.12%". Designs differ by hundredths of a point.
std::string formatGoodput(double share);

} // namespace stallscope
