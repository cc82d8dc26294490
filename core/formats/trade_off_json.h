#pragma once

#include "core/review/comparison.h"
#include "core/review/loss_curves.h"
#include "core/review/operator_settings.h"

namespace stallscope {

/// `job` counts B's jobs, as in `compareResults`.
std::string comparisonToJson(const Comparison& comparison, std::size_t job);
/// Of a budget that is complete.
std::string budgetToJson(const LossBudget& budget, std::size_t job);
std::string curvesToJson(const LossCurves& curves, std::size_t job);
std::string operatorSettingsToJson(const std::vector<OperatorSetting>& settings, std::size_t job);

} // namespace stallscope
