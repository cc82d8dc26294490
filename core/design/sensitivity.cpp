#include "core/design/sensitivity.h"

#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/design/design_text.h"
#include "core/scenario/jobs.h"

namespace stallscope {
namespace {

/// Ten times what Ethernet allows a healthy link.
constexpr Probability berWithoutLoss{1e-12};

void scatter(DesignWorkload& workload) {
    for (JobSpec& job : workload.scenario.jobs) {
        fitJob(job, workload.scenario.fabric);
        job.gpus = job.gpuIds.empty() ? job.gpus : static_cast<int>(job.gpuIds.size());
        job.gpuIds.clear();
        job.placement = Placement::Random;
    }
}

/// Packed tenants share no link, so they are scattered.
void addTenant(DesignWorkload& workload) {
    scatter(workload);
    const int gpus = jobSizes(workload.scenario)[workload.job];
    const int domain = workload.scenario.fabric.gpusInDomain();
    JobSpec& own = workload.scenario.jobs[workload.job];
    own.gpus = std::max(1, gpus >= 2 * domain ? gpus / 2 / domain * domain : gpus / 2);
    workload.scenario.jobs.push_back(JobSpec(own));
}

void multiplyLoss(DesignWorkload& workload) {
    LossSpec& loss = workload.scenario.loss;
    loss.per = loss.rate.value > 0 ? loss.per : LossUnit::Bit;
    loss.rate = loss.rate.value > 0 ? Probability{std::min(1.0, 10 * loss.rate.value)} : berWithoutLoss;
}

std::string describeMoreLoss(const LossSpec& loss) {
    if (loss.rate.value == 0) {
        return "a BER of " + formatNumber(berWithoutLoss.value) + " instead of none";
    }
    return loss.per == LossUnit::Operation || loss.per == LossUnit::Packet ? "ten times the loss"
                                                                           : "ten times the BER";
}

/// The first of `rated` is the design that was chosen.
void nameWhatWins(const std::vector<RatedDesign>& rated, double maxSlowdown, SensitivityCheck& check) {
    const RatedDesign& chosen = rated.front();
    if (const std::optional<std::size_t> winner = findCheapest(rated, maxSlowdown)) {
        const double extra = rated[*winner].bill.cost.value - chosen.bill.cost.value;
        check.holds = chosen.meets(maxSlowdown) && -extra <= leastDifference * chosen.bill.cost.value;
        check.instead = check.holds ? "" : rated[*winner].name;
        check.extraCost = {check.holds ? 0 : extra};
    }
}

SensitivityCheck checkUnder(SensitivityCheck check, std::vector<DesignWorkload> workloads,
                            std::span<const Design> designs, SearchTask task, const TrialBudget& budget) {
    try {
        DesignTrials trials(std::move(workloads), designs, budget);
        trials.simulate({&task.first, 1});
        const RatedDesign chosen(designs[task.first].appliedTo(task.start), "",
                                 *trials.deliveriesOf(task.first), trials.ideals());
        check.slowdown = chosen.worst().slowdown().value;
        check.holds = chosen.meets(task.maxSlowdown);
        if (!check.holds) {
            task.leastCost = chosen.bill.cost;
            nameWhatWins(branchAndBound(designs, trials, task).rated, task.maxSlowdown, check);
        }
    } catch (const InputError& error) {
        check.problem = error.what();
    }
    return check;
}

SearchTask withPricesScaled(SearchTask task, PartKind kind, double factor) {
    for (std::size_t part = 0; part < partCount; ++part) {
        task.start.prices.parts.at(part).price.value *= partCatalogue()[part].kind == kind ? factor : 1;
    }
    return task;
}

} // namespace

std::string SensitivityCheck::verdict() const {
    if (!problem.empty()) {
        return "It cannot be tried: " + problem + ".";
    }
    if (holds) {
        return "The choice holds" + (slowdown ? ", with a slowdown of " + formatSlowdown(*slowdown) : "") +
               ".";
    }
    const std::string miss = slowdown ? "Its slowdown is " + formatSlowdown(*slowdown) + ". " : "";
    if (instead.empty()) {
        return miss + "No design meets the target.";
    }
    const std::string amount = formatCost({std::abs(extraCost.value)});
    return miss + "Choose instead: " + instead +
           (std::abs(extraCost.value) < 1 ? ", at the same cost."
                                          : ", for " + amount + (extraCost.value > 0 ? " more." : " less."));
}

void checkSensitivity(std::span<const Design> designs, DesignTrials& trials, const SearchTask& task,
                      const Requirements& requirements, const TrialBudget& budget,
                      const std::function<void(SensitivityCheck)>& onCheck) {
    for (const auto& [kind, parts] : {std::pair<PartKind, std::string>(PartKind::Switch, "switches"),
                                      {PartKind::Transceiver, "transceivers"}}) {
        for (const auto& [factor, times] : {std::pair(0.5, "half"), {2.0, "twice"}}) {
            SensitivityCheck check{parts + "-" + times, parts + " at " + times + " the price"};
            nameWhatWins(branchAndBound(designs, trials, withPricesScaled(task, kind, factor)).rated,
                         task.maxSlowdown, check);
            onCheck(std::move(check));
        }
    }
    const auto checkWith = [&](std::string key, std::string condition, void (*change)(DesignWorkload&)) {
        std::vector<DesignWorkload> workloads = workloadsOn(task.start, requirements);
        std::ranges::for_each(workloads, change);
        onCheck(
            checkUnder({std::move(key), std::move(condition)}, std::move(workloads), designs, task, budget));
    };
    checkWith("loss", describeMoreLoss(task.start.loss), multiplyLoss);
    checkWith("scattered", "scattered placement", scatter);
    checkWith("tenant", "a second tenant, both scattered", addTenant);
}

} // namespace stallscope
