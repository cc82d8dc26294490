#pragma once

#include "core/diagnosis/step_timings.h"
#include "ui/charts/plot.h"

namespace stallscope::ui {

/// Places are indices into `timings.steps`, and labels the steps' numbers. There is at least one step.
Axis stepAxis(const StepTimings& timings, int mostTicks);

/// The mean, the 99th percentile and the maximum over the ranks of each step, on `stepAxis`.
PlotContent plotCommunicationByStep(const StepTimings& timings, int mostTicks = 5);

} // namespace stallscope::ui
