#include "core/design/rated_design.h"

#include "core/fabric/clos_shape.h"

#include <cmath>
#include <numeric>

namespace stallscope {
namespace {

Estimate meanOf(std::span<const double> values) {
    Moments moments;
    std::ranges::for_each(values, [&](double value) { moments.add(value); });
    return moments.estimateMean();
}

double slowdownAt(double share) {
    return share > 0 ? 1 / share - 1 : HUGE_VAL;
}

double yearlyCost(const Scenario& scenario, Money networkPerYear) {
    return scenario.fabric.gpus * scenario.gpuHourPrice * hoursInYear + networkPerYear.value;
}

/// A radix that the user has given may be a chassis, which the catalogue lacks.
bool outgrowsItsSwitches(const Scenario& scenario, const Bill& bill) {
    const FabricSpec& fabric = scenario.fabric;
    return bill.hasUnknownSwitch() && !fabric.custom &&
           std::cmp_greater(ClosShape(fabric).largestSwitchPorts(), chooseSwitches(fabric).radix);
}

bool areTied(std::span<const double> a, std::span<const double> b) {
    std::vector<double> differences(std::min(a.size(), b.size()));
    for (std::size_t run = 0; run < differences.size(); ++run) {
        differences[run] = a[run] - b[run];
    }
    const Estimate difference = meanOf(differences);
    return std::abs(difference.value) <= leastDifference * meanOf(a).value ||
           (difference.low <= 0 && difference.high >= 0);
}

/// By run, the work for a unit of money.
std::vector<double> workForMoney(const RatedDesign& design) {
    std::vector<double> byRun;
    for (std::size_t run = 0; run < design.workloads.front().shares.size(); ++run) {
        std::vector<double> shares;
        for (const WorkloadFigures& workload : design.workloads) {
            shares.push_back(workload.shares[run]);
        }
        byRun.push_back(1 / costOfWork(design.scenario, design.bill.perYear, shares));
    }
    return byRun;
}

} // namespace

double WorkloadFigures::share() const {
    return std::reduce(shares.begin(), shares.end()) / static_cast<double>(shares.size());
}

Estimate WorkloadFigures::slowdown() const {
    const Estimate mean = meanOf(shares);
    return {slowdownAt(share()), slowdownAt(mean.high), slowdownAt(mean.low)};
}

bool WorkloadFigures::tiesWith(const WorkloadFigures& other) const {
    return areTied(shares, other.shares);
}

RatedDesign::RatedDesign(Scenario designed, std::string title, std::span<const Delivery> deliveries,
                         std::span<const Delivery> ideals)
    : name(std::move(title)), scenario(std::move(designed)), bill(billOf(scenario)),
      exclusion(outgrowsItsSwitches(scenario, bill)
                    ? "cannot be built, as a switch needs more ports than any has"
                    : "") {
    const double perGpuSecond =
        yearlyCost(scenario, bill.perYear) / scenario.fabric.gpus / hoursInYear / 3600;
    for (std::size_t index = 0; index < deliveries.size(); ++index) {
        const Delivery& delivery = deliveries[index];
        const double units = delivery.meanRate() / (delivery.unit == WorkUnit::Token ? 1e6 : 1);
        WorkloadFigures figures{delivery, {}, {units > 0 ? perGpuSecond * delivery.gpus / units : HUGE_VAL}};
        for (std::size_t run = 0; run < delivery.rates.size(); ++run) {
            figures.shares.push_back(delivery.rates[run] / ideals[index].rates.at(run));
        }
        workloads.push_back(std::move(figures));
    }
}

const WorkloadFigures& RatedDesign::worst() const {
    return *std::ranges::min_element(workloads, {}, &WorkloadFigures::share);
}

bool RatedDesign::isNear(double maxSlowdown) const {
    const Estimate slowdown = worst().slowdown();
    return slowdown.low <= maxSlowdown && slowdown.high > maxSlowdown;
}

double RatedDesign::costOfWork() const {
    std::vector<double> shares;
    std::ranges::transform(workloads, std::back_inserter(shares), &WorkloadFigures::share);
    return exclusion.empty() ? stallscope::costOfWork(scenario, bill.perYear, shares) : HUGE_VAL;
}

std::string RatedDesign::problem() const {
    const auto found = std::ranges::find_if(
        workloads, [](const WorkloadFigures& workload) { return !workload.delivery.problem.empty(); });
    return found == workloads.end() ? "" : found->delivery.problem;
}

double costOfWork(const Scenario& scenario, Money networkPerYear, std::span<const double> shares) {
    double years = 0;
    for (const double share : shares) {
        years += (1 + slowdownAt(share)) / static_cast<double>(shares.size());
    }
    return std::isinf(years) ? years : years * yearlyCost(scenario, networkPerYear);
}

bool tieInThroughput(const RatedDesign& a, const RatedDesign& b) {
    return std::ranges::equal(a.workloads, b.workloads, &WorkloadFigures::tiesWith);
}

bool tieInCostOfWork(const RatedDesign& a, const RatedDesign& b) {
    return areTied(workForMoney(a), workForMoney(b));
}

std::vector<std::size_t> cheapestFirst(std::span<const RatedDesign> designs) {
    std::vector<std::size_t> order(designs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) {
        return std::pair(std::round(designs[index].bill.cost.value), -designs[index].worst().share());
    });
    return order;
}

std::optional<std::size_t> findCheapest(std::span<const RatedDesign> designs, double maxSlowdown) {
    for (const std::size_t index : cheapestFirst(designs)) {
        if (designs[index].meets(maxSlowdown)) {
            return index;
        }
    }
    return std::nullopt;
}

std::optional<std::size_t> findLowestCostOfWork(std::span<const RatedDesign> designs) {
    const auto best = std::ranges::min_element(designs, {}, &RatedDesign::costOfWork);
    return best == designs.end() || std::isinf(best->costOfWork()) ? std::nullopt
                                                                   : std::optional(best - designs.begin());
}

std::vector<std::size_t> findParetoFront(std::span<const RatedDesign> designs) {
    std::vector<std::size_t> front;
    double best = 0;
    for (const std::size_t index : cheapestFirst(designs)) {
        if (const double share = designs[index].worst().share();
            share > best && designs[index].exclusion.empty()) {
            front.push_back(index);
            best = share;
        }
    }
    return front;
}

} // namespace stallscope
