#pragma once

#include "core/design/delivery.h"
#include "core/design/design_space.h"

#include <map>

namespace stallscope {

struct TrialBudget {
    int runs = 1;
    /// 0 uses every core. No figure depends on it.
    int threads = 0;
    std::stop_token stop;
};

/// By workload. Throws Cancelled when stopped.
std::vector<Delivery> measureAll(std::span<const DesignWorkload> workloads, const TrialBudget& budget);
/// The same on the ideal fabric. Throws InputError for one that gets nothing done even there, and
/// Cancelled when stopped.
std::vector<Delivery> measureIdeals(std::span<const DesignWorkload> workloads, const TrialBudget& budget);

/// Simulates designs under some workloads, each design only once and all on the same seeds. Designs are given
/// by their index. All throw Cancelled when stopped.
class DesignTrials {
public:
    /// Throws as `measureIdeals` does. `designs` must outlive it.
    DesignTrials(std::vector<DesignWorkload> workloads, std::span<const Design> designs, TrialBudget budget);

    /// Each lowers `bound` at a fraction of a simulation's cost, since many designs share a stack or a
    /// fabric.
    void boundByStack(std::span<const std::size_t> designs);
    void boundByFabric(std::span<const std::size_t> designs);
    void simulate(std::span<const std::size_t> designs);

    std::span<const Delivery> ideals() const { return ideals_; }
    /// By workload. Null for a design that has not been simulated.
    const std::vector<Delivery>* deliveriesOf(std::size_t design) const;
    /// By workload, the highest share of the ideal's rate that the design may have.
    std::vector<double> bound(std::size_t design) const;

private:
    using StackKey = std::tuple<const Preset*, double, bool>;
    template <typename Key>
    using Measured = std::map<Key, std::vector<Delivery>>;

    StackKey stackKeyOf(std::size_t design) const;
    /// Fills in what `measured` lacks. `scenarioOf` gets a design and a workload's scenario.
    template <typename Key, typename KeyOf, typename ScenarioOf>
    void measure(std::span<const std::size_t> designs, int runs, Measured<Key>& measured, KeyOf keyOf,
                 ScenarioOf scenarioOf);

    std::vector<DesignWorkload> workloads_;
    std::span<const Design> designs_;
    TrialBudget budget_;
    int runsForBounds_;
    std::vector<Delivery> ideals_;
    Measured<StackKey> byStack_;
    Measured<std::size_t> byFabric_;
    Measured<std::size_t> byDesign_;
};

} // namespace stallscope
