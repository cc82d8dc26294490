#pragma once

#include "core/imports/benchmark/simulated_rows.h"
#include "ui/plot/plot.h"

namespace stallscope::ui {

/// Bus bandwidth by message size: the table's as dots, and the simulated one, which may be empty, as a line.
PlotContent plotBenchmark(const BenchmarkTable& table, std::span<const SimulatedRow> simulated, int maxTicks);

} // namespace stallscope::ui
