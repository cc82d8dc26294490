#pragma once

#include "core/imports/benchmark/calibration.h"

namespace stallscope {

/// Its keys are a promise: add to them, never rename.
std::string calibrationToJson(const Calibration& calibration, const BenchmarkTable& table);

} // namespace stallscope
