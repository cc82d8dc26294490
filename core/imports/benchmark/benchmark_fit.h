#pragma once

#include "core/imports/benchmark/simulated_rows.h"

namespace stallscope {

/// `running` with the latency, the rate and the efficiency by size that give these rows. The first two are
/// NVLink's or the NICs'. Throws as `simulateRow` does.
Scenario fitToRows(Scenario running, bool isOfScaleUp, const std::vector<BenchmarkRow>& rows,
                   const std::stop_token& stop);

} // namespace stallscope
