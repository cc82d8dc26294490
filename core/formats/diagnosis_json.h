#pragma once

#include "core/review/remedies.h"

namespace stallscope {

/// What `diagnose --json` prints. `trial` may be null.
std::string diagnosisToJson(const Result& result, std::size_t job, const RemedyTrial* trial);

} // namespace stallscope
