#pragma once

#include "core/design/branch_and_bound.h"

namespace stallscope {

/// Whether the cheapest design that meets the target is still that when one assumption changes.
struct SensitivityCheck {
    /// As in JSON, and in a sentence: "scattered", "scattered placement".
    std::string key;
    std::string condition;
    /// Of the chosen design. Unset for other prices, and where the check cannot run.
    std::optional<double> slowdown;
    bool holds = false;
    /// The cheapest that meets the target instead, if one does, and how much more it costs. At other prices
    /// that is negative.
    std::string instead;
    Money extraCost;
    /// Why the check cannot run, or empty.
    std::string problem;

    /// "The choice holds, with a slowdown of 1.2%."
    std::string verdict() const;
};

constexpr std::size_t sensitivityCheckCount = 7;

/// `task.first` is the chosen design, and `trials` are those that chose it. `onCheck` gets each outcome.
/// Throws Cancelled when stopped.
void checkSensitivity(std::span<const Design> designs, DesignTrials& trials, const SearchTask& task,
                      const Requirements& requirements, const TrialBudget& budget,
                      const std::function<void(SensitivityCheck)>& onCheck);

} // namespace stallscope
