#pragma once

#include "core/review/loss_budget.h"

namespace stallscope {

/// One search of a budget, in the scenario's own unit and under its own transport. `runs` is as in
/// `BudgetOptions`. Throws InputError for a scenario that cannot run, and Cancelled when stopped.
TolerableLoss searchTolerableLoss(const Scenario& scenario, std::size_t job, const BudgetTarget& target,
                                  std::optional<int> runs, const std::stop_token& stop);

} // namespace stallscope
