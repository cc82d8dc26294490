#include "core/design/design_trials.h"

#include "core/base/cancellation.h"
#include "core/base/input_error.h"
#include "core/design/ideal_fabrics.h"
#include "core/fabric/faults.h"
#include "core/study/in_parallel.h"

#include <cmath>

namespace stallscope {
namespace {

/// A bound rests on fewer runs than a design's figure, so it is raised by this share.
constexpr double boundMargin = 0.002;

/// Where nothing but jitter and loss is drawn, one run's share of the ideal is nearly that of any other.
bool isPlacedAtRandom(const DesignWorkload& workload) {
    return std::ranges::count(workload.scenario.jobs, Placement::Random, &JobSpec::placement) > 0 ||
           std::ranges::any_of(workload.scenario.faults, isRandom);
}

} // namespace

std::vector<Delivery> measureAll(std::span<const DesignWorkload> workloads, const TrialBudget& budget) {
    std::vector<Delivery> deliveries(workloads.size());
    const auto task = [&](std::size_t index, const std::stop_token& stop) {
        deliveries[index] = measureDelivery(workloads[index], budget.runs, stop);
    };
    return runInParallel(workloads.size(), budget.threads, budget.stop, task) ? deliveries
                                                                              : throw Cancelled{};
}

std::vector<Delivery> measureIdeals(std::span<const DesignWorkload> workloads, const TrialBudget& budget) {
    std::vector<DesignWorkload> ideal(workloads.begin(), workloads.end());
    for (DesignWorkload& workload : ideal) {
        workload.scenario = onIdealFabric(workload.scenario);
    }
    std::vector<Delivery> deliveries = measureAll(ideal, budget);
    for (std::size_t index = 0; index < ideal.size(); ++index) {
        if (const Delivery& own = deliveries[index]; std::ranges::min(own.rates) <= 0) {
            throw InputError(ideal[index].name, own.problem.empty()
                                                    ? "it gets no work done even on an ideal fabric"
                                                    : own.problem);
        }
    }
    return deliveries;
}

DesignTrials::DesignTrials(std::vector<DesignWorkload> workloads, std::span<const Design> designs,
                           TrialBudget budget)
    : workloads_(std::move(workloads)), designs_(designs), budget_(std::move(budget)),
      runsForBounds_(std::ranges::any_of(workloads_, isPlacedAtRandom) ? budget_.runs : 1),
      ideals_(measureIdeals(workloads_, budget_)) {}

DesignTrials::StackKey DesignTrials::stackKeyOf(std::size_t design) const {
    const Design& own = designs_[design];
    return {own.stack, own.fabric.nicRate().gbps, own.fabric.hasRails() || own.fabric.custom};
}

template <typename Key, typename KeyOf, typename ScenarioOf>
void DesignTrials::measure(std::span<const std::size_t> designs, int runs, Measured<Key>& measured,
                           KeyOf keyOf, ScenarioOf scenarioOf) {
    std::vector<Key> keys;
    std::vector<DesignWorkload> tasks;
    for (const std::size_t design : designs) {
        if (const Key key = keyOf(design); !measured.contains(key) && std::ranges::count(keys, key) == 0) {
            keys.push_back(key);
            for (const DesignWorkload& workload : workloads_) {
                tasks.push_back(
                    {workload.name, scenarioOf(designs_[design], workload.scenario), workload.job});
            }
        }
    }
    std::vector<Delivery> deliveries = measureAll(tasks, {runs, budget_.threads, budget_.stop});
    for (std::size_t task = 0; task < tasks.size(); ++task) {
        measured[keys[task / workloads_.size()]].push_back(std::move(deliveries[task]));
    }
}

void DesignTrials::boundByStack(std::span<const std::size_t> designs) {
    measure(
        designs, runsForBounds_, byStack_, [this](std::size_t design) { return stackKeyOf(design); },
        [](const Design& design, const Scenario& scenario) {
            return withBestFabric(design.appliedTo(scenario));
        });
}

void DesignTrials::boundByFabric(std::span<const std::size_t> designs) {
    measure(
        designs, runsForBounds_, byFabric_, [this](std::size_t design) { return designs_[design].fabricId; },
        [](const Design& design, const Scenario& scenario) {
            return withBestStack(Design{design.fabric}.appliedTo(scenario));
        });
}

void DesignTrials::simulate(std::span<const std::size_t> designs) {
    measure(designs, budget_.runs, byDesign_, std::identity{}, std::mem_fn(&Design::appliedTo));
}

const std::vector<Delivery>* DesignTrials::deliveriesOf(std::size_t design) const {
    const auto found = byDesign_.find(design);
    return found == byDesign_.end() ? nullptr : &found->second;
}

std::vector<double> DesignTrials::bound(std::size_t design) const {
    std::vector<double> shares(workloads_.size(), HUGE_VAL);
    const auto lowerBy = [&](const auto& measured, const auto& key) {
        const auto found = measured.find(key);
        for (std::size_t workload = 0; found != measured.end() && workload < shares.size(); ++workload) {
            const std::vector<double>& rates = found->second[workload].rates;
            double share = 0;
            for (std::size_t run = 0; run < rates.size(); ++run) {
                share += rates[run] / ideals_[workload].rates[run] / static_cast<double>(rates.size());
            }
            shares[workload] = std::min(shares[workload], share * (1 + boundMargin));
        }
    };
    lowerBy(byStack_, stackKeyOf(design));
    lowerBy(byFabric_, designs_[design].fabricId);
    return shares;
}

} // namespace stallscope
