#include "core/base/format.h"
#include "core/base/text.h"
#include "core/design/design_text.h"
#include "core/design/shortlist_text.h"
#include "core/review/setting_text.h"
#include "core/transport/retransmission_timer.h"
#include "ui/export/report/report_sections.h"

namespace stallscope::ui {
namespace {

/// Where the search has something better than the recommended design to offer, or else nothing.
std::string whatSearchAdds(const ReviewFacts& review) {
    const DesignSearch& search = review.search;
    const RatedDesign& recommended = review.trial.designs[recommendedDesign(review.trial)];
    const double limit = search.requirements.maxSlowdown;
    const std::optional<std::size_t> cheapest = search.cheapest();
    if (search.candidates == 1) {
        return "";
    }
    const std::string among = "A search of " + formatCount(static_cast<double>(search.candidates), "design");
    if (!cheapest) {
        return recommended.meets(limit) ? "" : among + " was made. " + describeCheapest(search);
    }
    const RatedDesign& found = search.designs[*cheapest];
    if (recommended.meets(limit) && found.bill.cost.value > recommended.bill.cost.value - 1) {
        return among + " finds no cheaper one within the target.";
    }
    return among + " finds " + (recommended.meets(limit) ? "a cheaper one" : "one") +
           " within the target, for " + formatCost(found.bill.cost) + ": " + found.name +
           ". Its slowdown is " + formatSlowdown(found.worst().slowdown()) + ".";
}

void addDesignTables(PrintedDocument& page, const ReviewFacts& review) {
    const ShortlistTrial& trial = review.trial;
    for (std::size_t workload = 0; workload < trial.workloads.size(); ++workload) {
        ShortlistTable figures = tabulateShortlist(trial, workload);
        figures.titles.front() = briefName(trial.workloads[workload]);
        for (std::size_t design = 0; design < figures.rows.size(); ++design) {
            figures.rows[design].front() =
                std::to_string(design + 1) + ". " + briefName(figures.rows[design].front());
        }
        page.addTable({PrintedTable::columnsOf(figures.titles), figures.rows, recommendedDesign(trial)});
    }
    page.addText(explainShortlistTable(trial), TextStyle::Note);
}

std::string describePrices(const RatedDesign& design) {
    const bool areEdited = design.scenario.prices.parts != cataloguePrices();
    const double cost = std::max(design.bill.cost.value, 1.0);
    return std::string(areEdited ? "Prices are edited, as the bill shows"
                                 : "Prices are published list prices") +
           ". Switches are " + formatPercent(design.bill.costOf(PartKind::Switch).value / cost) +
           " of this network's cost, and transceivers " +
           formatPercent(design.bill.costOf(PartKind::Transceiver).value / cost) +
           ". A network stack adds nothing to the price of its parts.";
}

void addDecidingAssumptions(PrintedDocument& page, const ShortlistTrial& trial) {
    const RatedDesign& chosen = trial.designs[recommendedDesign(trial)];
    const Scenario& scenario = chosen.scenario;
    const DesignWorkload& first = trial.studies[recommendedDesign(trial)].front().workload;
    const JobSpec& job = first.scenario.jobs[first.job];
    page.addText("The assumptions that decide it", TextStyle::Subheading);
    page.addItem(
        "•", "Placement is " + std::string(choiceOf("jobs.0.placement", job.placement).name) +
                 (scenario.jobs.size() > 1 ? ", beside other jobs. " : ", and there is no other tenant. ") +
                 (scenario.loss.rate.value > 0 ? "Loss is " + formatNumber(scenario.loss.rate.value) +
                                                     std::string(phraseOf(scenario.loss.per)) + ", with " +
                                                     lossTimerOf(scenario).describe() + "."
                                               : "No packet is lost at random.") +
                 (scenario.hasFailures(job)
                      ? " A GPU fails " + formatNumber(scenario.reliability.gpuFailuresPerYear) +
                            " times a year, and a restart takes " +
                            formatDuration(scenario.reliability.restart) + "."
                      : " Nothing fails at random."));
    page.addItem("•", describePrices(chosen));
    if (!trial.checks.empty()) {
        page.addItem("•", describeSensitivity(trial.checks));
    }
    for (const std::string& note : notesOnShortlist(trial)) {
        page.addItem("•", note);
    }
    page.addItem(
        "•", "Every figure is simulated. Intervals cover random variation, and the model's own error can be "
             "larger: see “How far the model is validated”.");
}

} // namespace

void addRecommendation(PrintedDocument& page, const ReviewFacts& review) {
    const ShortlistTrial& trial = review.trial;
    page.addText("The question", TextStyle::Subheading);
    page.addText(questionOf(trial));
    page.addText("The recommendation", TextStyle::Subheading);
    page.addText(describeRecommendation(trial), TextStyle::Lead);
    page.addText(whatSearchAdds(review));
    if (trial.designs.size() > 1) {
        page.addText(describeLowestCostOfWork(trial.designs, trial.workloads));
    }
    addDesignTables(page, review);
    addDecidingAssumptions(page, trial);
}

} // namespace stallscope::ui
