#pragma once

#include "core/review/sweep.h"

namespace stallscope {

/// A row for each point that has been simulated, in the order of their numbers.
std::string sweepToCsv(const Sweep& sweep);

} // namespace stallscope
