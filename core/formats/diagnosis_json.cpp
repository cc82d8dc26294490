#include "core/formats/diagnosis_json.h"

#include "core/diagnosis/timing_figures.h"
#include "core/formats/result_json.h"
#include "core/scenario/json/json_output.h"
#include "core/scenario/json/scenario_json.h"

namespace stallscope {
namespace {

OrderedJson stepsToJson(const StepTimings& timings) {
    OrderedJson list = OrderedJson::array();
    const std::vector<CommunicationSpread> spreads = communicationByStep(timings);
    for (std::size_t at = 0; at < spreads.size(); ++at) {
        const TimedStep& step = timings.steps[at];
        list.push_back({{"step", step.number},
                        {"weight", step.weight},
                        {"step_us", Microseconds{step.duration}.count()},
                        {"communication_us",
                         {{"mean", Microseconds{spreads[at].mean}.count()},
                          {"p99", Microseconds{spreads[at].p99}.count()},
                          {"max", Microseconds{spreads[at].max}.count()}}}});
    }
    return list;
}

OrderedJson nodesToJson(const StepTimings& timings, const Fabric& fabric) {
    OrderedJson list = OrderedJson::array();
    for (const NodeTimes& node : nodesSlowestFirst(timings, fabric)) {
        list.push_back({{"node", "node" + std::to_string(node.node)},
                        {"compute_us", Microseconds{node.compute}.count()},
                        {"send_us", Microseconds{node.send}.count()},
                        {"receive_us", Microseconds{node.receive}.count()}});
    }
    return list;
}

OrderedJson remediesToJson(const RemedyTrial& trial, const Scenario& scenario) {
    OrderedJson list = OrderedJson::array();
    for (const RemedyOutcome& outcome : trial.outcomes) {
        OrderedJson regained;
        if (const std::optional<PairedDifference>& change = outcome.change) {
            // Adding zero keeps −0 out.
            const auto bound = [&](double value) {
                return change->pairs > 1 ? OrderedJson(-value + 0.0) : OrderedJson();
            };
            regained = {{"value", -change->difference.value + 0.0},
                        {"low", bound(change->difference.high)},
                        {"high", bound(change->difference.low)}};
        }
        const bool ran = outcome.problem.empty();
        const std::optional<Money> cost = costOfRemedy(outcome.remedy, scenario);
        list.push_back({{"kind", nameOf(outcome.remedy.kind)},
                        {"title", outcome.remedy.title},
                        {"change", outcome.remedy.change},
                        {"verdict", outcome.verdict},
                        {"regained_s", regained},
                        {"failed_runs", ran ? OrderedJson(outcome.failedRuns) : OrderedJson()},
                        {"switches", ran ? OrderedJson(outcome.inventory.switches()) : OrderedJson()},
                        {"cables", ran ? OrderedJson(outcome.inventory.cables) : OrderedJson()},
                        {"extra_cost", cost ? OrderedJson(cost->value) : OrderedJson()},
                        {"scenario", OrderedJson::parse(scenarioToJson(outcome.remedy.scenario))}});
    }
    return list;
}

} // namespace

std::string diagnosisToJson(const Result& result, std::size_t job, const RemedyTrial* trial) {
    const OrderedJson whole = OrderedJson::parse(resultToJson(result));
    OrderedJson json;
    for (const char* key : {"version", "seed", "runs", "warnings"}) {
        json[key] = whole[key];
    }
    for (const char* key : {"name", "diagnosis", "lost_per_step_us", "lost_gpu_hours", "lost_money"}) {
        json[key] = whole["jobs"][job][key];
    }
    const StepTimings* timings = result.jobs[job].timings.get();
    json["steps"] = timings ? stepsToJson(*timings) : OrderedJson();
    json["nodes"] = timings ? nodesToJson(*timings, *result.fabric) : OrderedJson();
    json["remedy_runs"] = trial ? OrderedJson(trial->runs) : OrderedJson();
    json["remedies"] = trial ? remediesToJson(*trial, result.scenario) : OrderedJson();
    return documentText(json);
}

} // namespace stallscope
