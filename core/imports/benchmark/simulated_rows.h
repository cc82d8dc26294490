#pragma once

#include "core/imports/benchmark/benchmark_scenario.h"

#include <functional>
#include <span>
#include <stop_token>

namespace stallscope {

struct SimulatedRow {
    BenchmarkRow measured;
    Seconds time{};
    /// In GB/s.
    double busBandwidth = 0;

    /// The relative error of the simulated time.
    double error() const;
};

/// Gets the share of the work that is done. It may be empty.
using OnShareDone = std::function<void(double)>;

/// Both throw InputError for a scenario that cannot run or finish, and Cancelled when stopped. `running`
/// comes from `runningTable`.
SimulatedRow simulateRow(Scenario running, const BenchmarkRow& row, const std::stop_token& stop = {});
/// Up to 64 rows, evenly picked among those that move data.
std::vector<SimulatedRow> simulateTable(const Scenario& scenario, const BenchmarkTable& table,
                                        const std::stop_token& stop = {}, const OnShareDone& onProgress = {});
std::vector<BenchmarkRow> rowsToSimulate(const BenchmarkTable& table, Bytes least);

} // namespace stallscope
