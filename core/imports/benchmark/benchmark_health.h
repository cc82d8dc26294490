#pragma once

#include "core/imports/benchmark/simulated_rows.h"

namespace stallscope {

/// A sentence for each way in which the measured rows lie far below the simulated ones, or their own best.
std::vector<std::string> healthWarnings(const Scenario& scenario, const BenchmarkTable& table,
                                        std::span<const SimulatedRow> rows);

} // namespace stallscope
