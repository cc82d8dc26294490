#pragma once

#include "core/study/result.h"
#include "ui/plot/plot.h"

namespace stallscope::ui {

/// A job's stall probability against the loss rate: the formula for the whole job and for one of its GPUs,
/// and the simulated figure at the scenario's own rate.
PlotContent plotStallCurve(const Result& result, std::size_t job, int maxTicks);

} // namespace stallscope::ui
