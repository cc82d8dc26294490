#pragma once

#include "core/imports/benchmark/simulated_rows.h"

namespace stallscope {

/// `running` with the rate and latency, NVLink's or the NICs', and the launch latency that best give these
/// rows, which are in order of size. The rate is at most `fastest`. Throws as `simulateRow` does.
Scenario fitToRows(Scenario running, bool isOfScaleUp, DataRate fastest,
                   const std::vector<BenchmarkRow>& rows, const std::stop_token& stop,
                   const OnShareDone& onProgress);

} // namespace stallscope
