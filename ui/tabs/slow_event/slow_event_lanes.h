#pragma once

#include "core/study/analysis/slow_event.h"
#include "ui/tabs/slow_event/lanes.h"

namespace stallscope::ui {

/// A few GPUs of the training job, and a few replicas of the inference job, on the same time axis.
LanesContent trainingLanes(const SlowEvent& event);
LanesContent inferenceLanes(const SlowEvent& event);

} // namespace stallscope::ui
