#pragma once

#include "core/imports/benchmark_log.h"

#include <span>
#include <stop_token>

namespace stallscope {

/// The log's ranks and nodes on a sound, non-blocking fabric with the usual rates for its GPUs, running its
/// first table. The description says what is assumed.
Scenario benchmarkScenario(const BenchmarkLog& log);

/// The scenario with the table's collective, at its largest size, as the only work. Throws InputError for a
/// collective that is unknown or not simulated.
Scenario runningTable(Scenario scenario, const BenchmarkTable& table);

/// True where NCCL's all-reduce uses a tree, which on two nodes sends less than a ring.
bool usesTwoNodeTree(const Scenario& scenario, const BenchmarkTable& table);

struct SimulatedRow {
    BenchmarkRow measured;
    Seconds time{};
    /// In GB/s.
    double busBandwidth = 0;

    /// The simulated time over the measured one, less 1.
    double error() const;
};

/// Both throw InputError for a scenario that cannot run or finish, and Cancelled when stopped. `running`
/// comes from `runningTable`.
SimulatedRow simulateRow(Scenario running, const BenchmarkRow& row, const std::stop_token& stop = {});
/// Up to 64 rows, evenly picked among those that move data.
std::vector<SimulatedRow> simulateTable(const Scenario& scenario, const BenchmarkTable& table,
                                        const std::stop_token& stop = {});
std::vector<BenchmarkRow> rowsToSimulate(const BenchmarkTable& table, Bytes least);

/// A sentence for each way in which the measured rows lie far below the simulated ones, or their own best.
std::vector<std::string> healthWarnings(const Scenario& scenario, const BenchmarkTable& table,
                                        std::span<const SimulatedRow> rows);

} // namespace stallscope
