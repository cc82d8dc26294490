#pragma once

#include "core/review/loss_budget.h"
#include "core/review/loss_probe.h"

namespace stallscope {

/// Losses go as about this power of a rate. RS(544,514) fails at 16 bad symbols, so near the cliff its
/// failures go as nearly that power of the BER.
constexpr double steepnessOf(LossUnit unit) {
    return unit == LossUnit::BitBeforeFec ? 13 : 1;
}

/// One search of a budget, in the unit and under the transport of the probe's scenario. `runs` is as in
/// `BudgetOptions`.
TolerableLoss searchTolerableLoss(LossProbe& probe, const BudgetTarget& target, std::optional<int> runs);

} // namespace stallscope
