#include "core/design/shortlist_text.h"

#include "core/base/format.h"
#include "core/base/text.h"
#include "core/design/design_text.h"
#include "core/study/analysis/availability_text.h"

namespace stallscope {
namespace {

std::string quotedName(const RatedDesign& design) {
    return "“" + design.name + "”";
}

bool hasAllFigures(const ShortlistTrial& trial) {
    return trial.designs.size() == trial.shortlist.designs.size();
}

std::string marksOf(const ShortlistTrial& trial, std::size_t design, std::size_t workload) {
    const RatedDesign& own = trial.designs[design];
    const bool meets = own.workloads[workload].slowdown().value <= trial.shortlist.requirements.maxSlowdown;
    const bool isTied = hasAllFigures(trial) && design != recommendedDesign(trial) &&
                        tieInThroughput(own, trial.designs[recommendedDesign(trial)]);
    return std::string(meets ? "✓ " : "") + (isTied ? "= " : "");
}

std::vector<std::string> simulatedCells(const ShortlistTrial& trial, std::size_t design,
                                        std::size_t workload) {
    const WorkloadFigures& figures = trial.designs[design].workloads[workload];
    const DesignStudy& study = trial.studies[design][workload];
    const JobResult* job = study.job();
    if (job == nullptr) {
        return {"–", "cannot run", "–", "–", "–", "–"};
    }
    return {figures.delivery.unit == WorkUnit::Request ? "–" : formatLargeCount(figures.delivery.meanRate()),
            marksOf(trial, design, workload) + formatSlowdown(figures.slowdown()),
            job->stepTime.empty() ? "–" : formatDuration(Seconds{job->stepTime.quantile(0.99)}),
            formatGoodput(figures.delivery.goodput),
            study.budget ? study.budget->rateText() : "…",
            formatUnitCost(figures)};
}

std::string describeRivals(const ShortlistTrial& trial, const RatedDesign& chosen) {
    std::vector<std::string> tied;
    for (const RatedDesign& other : trial.designs) {
        if (&other != &chosen && std::abs(other.bill.cost.value - chosen.bill.cost.value) < 1 &&
            tieInThroughput(other, chosen)) {
            tied.push_back(quotedName(other));
        }
    }
    const RatedDesign& baseline = trial.designs.front();
    const double saved = baseline.bill.cost.value - chosen.bill.cost.value;
    return (std::abs(saved) < 1
                ? ""
                : " That is " + formatCost({std::abs(saved)}) + (saved > 0 ? " less" : " more") + " than " +
                      quotedName(baseline) + ".") +
           (tied.empty() ? "" : " Tied with it, at the same cost: " + join(tied, ", ") + ".");
}

} // namespace

ShortlistTable tabulateShortlist(const ShortlistTrial& trial, std::size_t workload) {
    const WorkUnit unit = workload < trial.ideals.size() ? trial.ideals[workload].unit : WorkUnit::Token;
    const auto index = static_cast<std::size_t>(unit);
    ShortlistTable table{{"Design", "Cost", "Power", std::array{"Tokens/s", "Steps/s", "Rate"}.at(index),
                          "Slowdown", unit == WorkUnit::Request ? "Request p99" : "Step p99", "Goodput",
                          "Loss budget", std::array{"$/M tokens", "$/step", "$/request"}.at(index)}};
    for (std::size_t design = 0; design < trial.shortlist.designs.size(); ++design) {
        const Scenario& scenario = trial.shortlist.designs[design];
        const Bill bill = billOf(scenario);
        std::vector<std::string> row{scenario.name, formatCost(bill.cost), formatPower(bill.power)};
        if (design < trial.designs.size()) {
            std::ranges::move(simulatedCells(trial, design, workload), std::back_inserter(row));
        }
        row.resize(table.titles.size(), "…");
        table.rows.push_back(std::move(row));
    }
    return table;
}

std::string explainShortlistTable(const ShortlistTrial& trial) {
    const Scenario& baseline = trial.shortlist.designs.front();
    return "Cost and power are the network's. Rates include goodput. " + describeIdealFabric(baseline) +
           " ✓ meets the target, and = ties with the recommended design. The loss budget is the loss" +
           std::string(phraseOf(baseline.loss.per)) + " that costs 1%. All use the same " +
           formatCount(trial.runs, "run") + ".";
}

std::size_t recommendedDesign(const ShortlistTrial& trial) {
    const std::vector<std::size_t> front = findParetoFront(trial.designs);
    return findCheapest(trial.designs, trial.shortlist.requirements.maxSlowdown)
        .value_or(front.empty() ? 0 : front.back());
}

std::string describeRecommendation(const ShortlistTrial& trial) {
    const double limit = trial.shortlist.requirements.maxSlowdown;
    const RatedDesign& chosen = trial.designs[recommendedDesign(trial)];
    const std::string target = formatPercent(limit);
    const std::string figures = "slowdown is " + std::string(trial.workloads.size() > 1 ? "at most " : "") +
                                formatSlowdown(chosen.worst().slowdown()) + ", and its network costs " +
                                formatCost(chosen.bill.cost) + ".";
    const std::string noise = chosen.isNear(limit) ? " The target lies within the noise." : "";
    if (trial.designs.size() == 1) {
        return quotedName(chosen) + (chosen.meets(limit) ? " is within " : " is not within ") + target +
               ". Its " + figures + noise;
    }
    if (!chosen.meets(limit)) {
        return "None of these designs is within " + target + ". The fastest is " + quotedName(chosen) +
               ": its " + figures + noise;
    }
    return "Choose " + quotedName(chosen) + ", the cheapest of these within " + target + ". Its " + figures +
           describeRivals(trial, chosen) + noise;
}

std::string questionOf(const ShortlistTrial& trial) {
    if (!trimmed(trial.shortlist.question).empty()) {
        return trial.shortlist.question;
    }
    const FabricSpec& fabric = trial.shortlist.designs.front().fabric;
    return "Which network for " + formatCount(fabric.gpus, std::string(fabric.gpu().label) + " GPU") +
           " is the cheapest that slows " + join(trial.workloads, " and ") + " by at most " +
           formatPercent(trial.shortlist.requirements.maxSlowdown) + "?";
}

std::vector<std::string> notesOnShortlist(const ShortlistTrial& trial) {
    std::vector<std::string> notes = notesOnWorkloads(trial.workloads, trial.ideals);
    const auto noteIfVaries = [&](const std::string& sentence, const auto& part) {
        const std::vector<Scenario>& designs = trial.shortlist.designs;
        if (std::ranges::any_of(designs,
                                [&](const Scenario& own) { return part(own) != part(designs.front()); })) {
            notes.push_back(sentence);
        }
    };
    noteIfVaries("The designs have different prices.",
                 [](const Scenario& own) { return std::pair(own.prices, own.gpuHourPrice); });
    noteIfVaries("The designs have different GPUs, and slowdowns count from those of the first.",
                 [](const Scenario& own) { return std::pair(own.fabric.gpus, own.fabric.gpuType); });
    noteIfVaries("The designs run different jobs, and slowdowns count from that of the first.",
                 [](const Scenario& own) {
                     std::vector<JobSpec> jobs = own.jobs;
                     // What crosses between sites is a part of the design.
                     std::ranges::for_each(jobs, [](JobSpec& job) { job.model.acrossSites = {}; });
                     return jobs;
                 });
    noteIfVaries("The designs meet different loss, faults or failure rates.",
                 [](const Scenario& own) { return std::tuple(own.loss, own.faults, own.reliability); });
    for (const RatedDesign& design : trial.designs) {
        if (const std::string problem = design.problem(); !problem.empty()) {
            notes.push_back(quotedName(design) + " cannot run: " + problem + ".");
        }
    }
    return notes;
}

} // namespace stallscope
