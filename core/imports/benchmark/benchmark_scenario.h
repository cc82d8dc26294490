#pragma once

#include "core/imports/benchmark/benchmark_log.h"

namespace stallscope {

/// The log's ranks and nodes on a healthy, non-blocking fabric with the usual rates for its GPUs, running its
/// first table. The description says what is assumed.
Scenario benchmarkScenario(const BenchmarkLog& log);

/// The scenario with the table's collective, at its largest size, as the only work. Throws InputError for a
/// collective that is unknown or not simulated.
Scenario runningTable(Scenario scenario, const BenchmarkTable& table);

} // namespace stallscope
