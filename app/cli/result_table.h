#pragma once

#include "core/study/result_json.h"

#include <string>

namespace stallscope::cli {

/// A result for people to read. Programs should use the JSON.
std::string resultToTable(const Result& result, LinkDetail detail);

} // namespace stallscope::cli
