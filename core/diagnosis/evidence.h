#pragma once

#include "core/diagnosis/diagnosis.h"
#include "core/diagnosis/observations.h"

#include <algorithm>
#include <map>

namespace stallscope {

/// What the mean step takes beyond the ideal, as far as it has been explained.
struct Excess {
    Seconds whole{};
    /// For the last rank to finish computing, beyond the median one, and for the last of the healthy ranks.
    Seconds waitForCompute{};
    Seconds noise{};
    /// In phases that meet no stall event.
    Seconds slowPhases{};
    /// Of that, collisions that stay, those that move from step to step, and resending that no port explains.
    Seconds fixedCollisions{};
    Seconds movingCollisions{};
    Seconds resending{};
    /// Loss that no link stands out for.
    Seconds scatteredLoss{};
};

// Each adds its suspects, however little they cost, and its part of the excess. They are called in this
// order.
void examineRanks(const Observations& seen, Excess& excess, std::vector<Suspect>& suspects);
void examinePhases(const Observations& seen, Excess& excess, std::vector<Suspect>& suspects);
void examineStalls(const Observations& seen, Excess& excess, std::vector<Suspect>& suspects);

/// The weighted mean over the steps of `valueIn(step)`.
template <typename ValueIn>
double meanOverSteps(const StepTimings& timings, ValueIn valueIn) {
    double total = 0;
    double weight = 0;
    for (std::size_t step = 0; step < timings.steps.size(); ++step) {
        total += timings.steps[step].weight * valueIn(step);
        weight += timings.steps[step].weight;
    }
    return weight > 0 ? total / weight : 0;
}

/// The value with that share of the others below it, rounded down. 0 for none.
template <typename Values>
double quantileOf(const Values& values, double share) {
    std::vector<double> copy(values.begin(), values.end());
    if (copy.empty()) {
        return 0;
    }
    const auto at = copy.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(copy.size() - 1));
    std::ranges::nth_element(copy, at);
    return *at;
}

/// Names suspect ranks. Several that make up most of the job's GPUs on a node are named as that node.
std::map<std::string, std::vector<Rank>> groupByNode(const Observations& seen, std::span<const Rank> ranks);

/// Appends suspect cables. Several that make up most of a vertex's `observed` ones become one suspect, that
/// vertex.
void addByVertex(const Fabric& fabric, const std::map<LinkId, Suspect>& cables,
                 const std::vector<bool>& observed, std::vector<Suspect>& suspects);

} // namespace stallscope
