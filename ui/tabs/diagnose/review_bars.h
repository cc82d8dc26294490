#pragma once

#include "core/review/remedies.h"
#include "ui/plot/bar_list.h"

namespace stallscope::ui {

/// Each cause starts where the one before ends, and the last row is their sum. The job has steps.
BarListContent barsOfTimeLost(const Result& result, std::size_t job);

/// In the order of the outcomes. Time regained runs to the right. `regained` names it: "JCT".
BarListContent barsOfRemedies(const RemedyTrial& trial, const Scenario& scenario, const QString& regained);

} // namespace stallscope::ui
