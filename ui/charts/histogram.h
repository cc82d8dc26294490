#pragma once

#include "core/base/distribution.h"
#include "ui/charts/plot.h"

#include <optional>

namespace stallscope::ui {

struct HistogramRequest {
    Quantity quantity = Quantity::Time;
    QString axisName;
    QString population; ///< "steps", "runs"
    std::optional<double> ideal;
    /// The share that has no value, shown as a bar apart.
    double failed = 0;
    int mostTicks = 5;
    /// Axes to keep as long as the distribution reads well on them.
    const PlotContent* held = nullptr;
};

/// Shares on a logarithmic axis, so that a long tail stays visible, with markers at the ideal, the median
/// and the 99th percentile. The distribution must have a value above zero.
PlotContent plotHistogram(const Distribution& distribution, const HistogramRequest& request);

/// From where to where a bar counts.
struct BarRange {
    double low = 0;
    double high = 0;
};

/// The bar of a histogram that is nearest to a place on its x axis. Unset where that is the bar of the
/// failed.
std::optional<BarRange> barNear(const PlotContent& histogram, double x);

} // namespace stallscope::ui
