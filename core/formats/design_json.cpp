#include "core/formats/design_json.h"

#include "core/design/design_text.h"
#include "core/design/shortlist_text.h"
#include "core/scenario/json/json_output.h"
#include "core/scenario/json/scenario_json.h"

#include <cmath>

namespace stallscope {
namespace {

constexpr int designVersion = 1;

OrderedJson finiteOrNull(double value) {
    return std::isfinite(value) ? OrderedJson(value) : OrderedJson();
}

OrderedJson workloadFiguresToJson(const std::string& name, const WorkloadFigures& figures) {
    const Delivery& delivery = figures.delivery;
    const bool hasRate = delivery.unit != WorkUnit::Request;
    return {{"name", name},
            {"slowdown", finiteOrNull(figures.slowdown().value)},
            {"unit", nameOfWork(delivery.unit)},
            {"delivered_per_s", hasRate ? OrderedJson(delivery.meanRate()) : OrderedJson()},
            {"goodput", delivery.goodput},
            {"unit_cost", hasRate ? finiteOrNull(figures.unitCost.value) : OrderedJson()}};
}

OrderedJson ratedToJson(const RatedDesign& design, std::span<const std::string> workloads, double maxSlowdown,
                        const RatedDesign* chosen) {
    const Estimate slowdown = design.worst().slowdown();
    OrderedJson json{{"name", design.name},
                     {"cost", design.bill.cost.value},
                     {"power_w", design.bill.power.value},
                     {"cost_per_year", design.bill.perYear.value},
                     {"slowdown", finiteOrNull(slowdown.value)},
                     {"slowdown_low", finiteOrNull(slowdown.low)},
                     {"slowdown_high", finiteOrNull(slowdown.high)},
                     {"meets_target", design.meets(maxSlowdown)},
                     {"tied", chosen != nullptr && chosen != &design && tieInThroughput(design, *chosen)},
                     {"problem", design.problem().empty() ? OrderedJson() : OrderedJson(design.problem())}};
    for (std::size_t index = 0; index < workloads.size(); ++index) {
        json["workloads"].push_back(workloadFiguresToJson(workloads[index], design.workloads[index]));
    }
    return json;
}

OrderedJson checkToJson(const SensitivityCheck& check) {
    const bool hasOther = !check.instead.empty();
    return {{"key", check.key},
            {"condition", check.condition},
            {"holds", check.problem.empty() ? OrderedJson(check.holds) : OrderedJson()},
            {"slowdown", finiteOrNull(check.slowdown.value_or(HUGE_VAL))},
            {"instead", hasOther ? OrderedJson(check.instead) : OrderedJson()},
            {"extra_cost", hasOther ? OrderedJson(check.extraCost.value) : OrderedJson()},
            {"verdict", check.verdict()}};
}

} // namespace

std::string designSearchToJson(const DesignSearch& search) {
    const double limit = search.requirements.maxSlowdown;
    const std::optional<std::size_t> cheapest = search.cheapest();
    const auto entryOfDesign = [&](std::size_t index) {
        const RatedDesign& design = search.designs[index];
        OrderedJson json =
            ratedToJson(design, search.workloads, limit, cheapest ? &search.designs[*cheapest] : nullptr);
        json["scenario"] = OrderedJson::parse(scenarioToJson(design.scenario));
        return json;
    };
    const std::optional<std::size_t> lowest = findLowestCostOfWork(search.designs);
    OrderedJson json{{"version", designVersion},
                     {"max_slowdown", limit},
                     {"runs", search.runs},
                     {"candidates", search.candidates},
                     {"simulated", search.designs.size()},
                     {"verdict", describeCheapest(search)},
                     {"notes", search.notes},
                     {"start", entryOfDesign(0)},
                     {"designs", OrderedJson::array()},
                     {"lowest_unit_cost", lowest ? entryOfDesign(*lowest) : OrderedJson()},
                     {"front", OrderedJson::array()},
                     {"sensitivity", OrderedJson::array()}};
    for (const std::size_t index : cheapestFirst(search.designs)) {
        if (search.designs[index].meets(limit)) {
            json["designs"].push_back(entryOfDesign(index));
        }
    }
    std::ranges::transform(findParetoFront(search.designs), std::back_inserter(json["front"]), entryOfDesign);
    std::ranges::transform(search.checks, std::back_inserter(json["sensitivity"]), checkToJson);
    return documentText(json);
}

std::string shortlistTrialToJson(const ShortlistTrial& trial) {
    const double limit = trial.shortlist.requirements.maxSlowdown;
    const std::size_t recommended = recommendedDesign(trial);
    OrderedJson json{{"version", designVersion},
                     {"question", questionOf(trial)},
                     {"max_slowdown", limit},
                     {"runs", trial.runs},
                     {"loss_per", choiceOf("loss.per", trial.shortlist.designs.front().loss.per).name},
                     {"verdict", describeRecommendation(trial)},
                     {"recommended", recommended},
                     {"notes", notesOnShortlist(trial)},
                     {"sensitivity", OrderedJson::array()}};
    std::ranges::transform(trial.checks, std::back_inserter(json["sensitivity"]), checkToJson);
    for (std::size_t design = 0; design < trial.designs.size(); ++design) {
        OrderedJson entry =
            ratedToJson(trial.designs[design], trial.workloads, limit, &trial.designs[recommended]);
        for (std::size_t workload = 0; workload < trial.workloads.size(); ++workload) {
            const DesignStudy& study = trial.studies[design][workload];
            const bool hasSteps = study.result && !study.job()->stepTime.empty();
            OrderedJson& own = entry["workloads"][workload];
            own["step_p99_us"] =
                hasSteps ? OrderedJson(1e6 * study.job()->stepTime.quantile(0.99)) : OrderedJson();
            own["loss_budget"] =
                study.budget && study.budget->rate ? OrderedJson(study.budget->rate->value) : OrderedJson();
        }
        json["designs"].push_back(entry);
    }
    return documentText(json);
}

} // namespace stallscope
