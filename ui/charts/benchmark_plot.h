#pragma once

#include "core/imports/simulated_rows.h"
#include "ui/charts/plot.h"

namespace stallscope::ui {

/// Bus bandwidth by message size: the table's as dots, and the simulated one, which may be empty, as a line.
PlotContent plotBenchmark(const BenchmarkTable& table, std::span<const SimulatedRow> simulated,
                          int mostTicks);

} // namespace stallscope::ui
