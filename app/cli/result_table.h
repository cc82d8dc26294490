#pragma once

#include "core/formats/result_json.h"

#include <string>

namespace stallscope::cli {

/// A result for people to read. Programs should use the JSON.
std::string resultToTable(const Result& result, LinkDetail detail);

} // namespace stallscope::cli
