#pragma once

#include "core/base/distribution.h"
#include "ui/plot/plot.h"

#include <optional>

namespace stallscope::ui {

struct HistogramRequest {
    Quantity quantity = Quantity::Time;
    QString axisName;
    QString population; ///< "steps", "runs"
    std::optional<double> ideal;
    /// The share that has no value, shown as a bar apart.
    double failed = 0;
    int maxTicks = 5;
    /// Axes to keep, as during a drag. What falls outside them counts in the bars at their ends.
    const PlotContent* held = nullptr;
    /// An earlier result, to draw behind this one.
    const Distribution* ghost = nullptr;
};

/// Shares on a logarithmic axis, so that a long tail stays visible, with markers at the ideal, the median
/// and the 99th percentile. The axis starts at the ideal, so that a slowdown is a distance, and a narrow
/// distribution gets an inset. The distribution or the ghost must have a value above zero.
PlotContent plotHistogram(const Distribution& distribution, const HistogramRequest& request);

/// The one that is nearest to a place on the x axis. Unset where that holds the failed runs.
std::optional<Bin> binNear(std::span<const Bin> bins, double x);

} // namespace stallscope::ui
