#pragma once

#include "core/design/shortlist_trial.h"
#include "ui/plot/plot.h"

namespace stallscope::ui {

/// The step times of all designs that have been simulated under one workload, overlaid.
PlotContent plotShortlistSteps(const ShortlistTrial& trial, std::size_t workload, int maxTicks);

} // namespace stallscope::ui
