#pragma once

#include "core/design/design_search.h"
#include "ui/plot/plot.h"

namespace stallscope::ui {

/// Where a design stands: its cost, and its delivered share of the ideal fabric's throughput.
QPointF placeOnParetoPlot(const RatedDesign& design);

/// Every simulated design, the Pareto front and the target. `numbered` are drawn too, with their numbers
/// from 1.
PlotContent plotPareto(const DesignSearch& search, int maxTicks, std::span<const RatedDesign> numbered = {});

} // namespace stallscope::ui
