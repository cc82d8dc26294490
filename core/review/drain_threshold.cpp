#include "core/review/drain_threshold.h"

#include "core/fabric/switch_choice.h"
#include "core/review/loss_probe.h"
#include "core/review/rate_search.h"
#include "core/scenario/fault_types.h"
#include "core/study/analysis/loss_conversion.h"

#include <cmath>

namespace stallscope {
namespace {

bool hasOtherPath(const Fabric& fabric, LinkId link) {
    const VertexId lower = fabric.links()[link].lower;
    return std::ranges::count_if(fabric.linksAt(lower),
                                 [&](LinkId other) { return fabric.links()[other].lower == lower; }) > 1;
}

/// Links between switches come before those of NICs with several planes.
std::optional<LinkId> findLinkToDrain(const Result& result) {
    const Fabric& fabric = *result.fabric;
    std::optional<LinkId> busiest;
    const auto rankOf = [&](LinkId link) {
        return std::pair(fabric.links()[link].lower >= fabric.gpuCount(), result.loads->utilization(link));
    };
    for (LinkId link = 0; link < fabric.links().size(); ++link) {
        if (result.loads->utilization(link) > 0 && (!busiest || rankOf(link) > rankOf(*busiest)) &&
            hasOtherPath(fabric, link)) {
            busiest = link;
        }
    }
    return busiest;
}

/// Infinite where runs fail.
double timeWithFailures(const RunUnderLoss& mean) {
    return mean.time.value_or(HUGE_VAL) / (1 - mean.failure);
}

} // namespace

std::optional<DrainThreshold> findDrainThreshold(const Result& result, std::size_t job, int runs,
                                                 const std::stop_token& stop) {
    Scenario scenario = withOthersIdle(result.scenario, job);
    // Other loss would hide a part of the link's cost, and make the answer depend on a rate that changes
    // daily.
    scenario.loss.rate = {};
    DrainThreshold found;
    const auto lossy = std::ranges::find_if(scenario.faults, [&](const FaultSpec& fault) {
        return fault.kind == FaultKind::LossyLink && !isRandom(fault) &&
               placeKindOf(fault.at) == PlaceKind::Link &&
               (!fault.at.starts_with("gpu") || chooseSwitches(scenario.fabric).planes > 1);
    });
    if (lossy != scenario.faults.end()) {
        found.link = lossy->at;
        scenario.faults.erase(lossy);
    } else if (const std::optional<LinkId> link = findLinkToDrain(result)) {
        found.link = result.fabric->linkName(*link);
    } else {
        return std::nullopt;
    }
    const std::size_t fault = scenario.faults.size();
    scenario.faults.push_back({.kind = FaultKind::LossyLink, .at = found.link, .lossPer = LinkLossUnit::Bit});
    LossProbe kept(scenario, job, stop, fault);
    scenario.faults.back().kind = FaultKind::LinkDown;
    LossProbe drained(scenario, job, stop, fault);

    const double healthy = timeWithFailures(kept.meanAt(0, runs));
    if (!std::isfinite(healthy) || healthy <= 0) {
        return std::nullopt;
    }
    found.costOfDraining = std::max(0.0, timeWithFailures(drained.meanAt(0, runs)) / healthy - 1);
    const auto againstDraining = [&](double rate) {
        return (timeWithFailures(kept.meanAt(rate, runs)) / healthy - 1) /
               std::max(found.costOfDraining, leastCostOfDraining);
    };
    constexpr double usualRate = 1e-9;
    constexpr double tolerance = 0.1;
    const double rate =
        std::isfinite(found.costOfDraining) ? highestRateWithin(againstDraining, usualRate, 1, tolerance) : 1;
    if (rate < 1) {
        found.afterFec = {rate};
        scenario.loss.rate = {rate};
        scenario.loss.per = LossUnit::Bit;
        found.beforeFec = LossConversion(scenario).bitBeforeFec;
    }
    return found;
}

} // namespace stallscope
