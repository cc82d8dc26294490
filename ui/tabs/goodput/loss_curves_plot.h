#pragma once

#include "core/review/loss_curves.h"
#include "ui/plot/bar_list.h"
#include "ui/plot/plot.h"

namespace stallscope::ui {

/// The x axis is the exponent of the rate.
PlotContent plotOfCurves(const LossCurves& curves, int maxTicks, bool namesCurves);
/// Each stack's budget and step. The bars have the colours of the curves.
BarListContent barsOfCurves(const LossCurves& curves);

} // namespace stallscope::ui
