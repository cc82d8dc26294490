#include "core/formats/diagnosis_json.h"

#include "core/diagnosis/timing_figures.h"
#include "core/scenario/scenario_json.h"
#include "core/study/result_json.h"

#include <nlohmann/json.hpp>

namespace stallscope {
namespace {

using Document = nlohmann::ordered_json;

Document stepsToJson(const StepTimings& timings) {
    Document list = Document::array();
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

Document nodesToJson(const StepTimings& timings, const Fabric& fabric) {
    Document list = Document::array();
    for (const NodeTimes& node : nodesSlowestFirst(timings, fabric)) {
        list.push_back({{"node", "node" + std::to_string(node.node)},
                        {"compute_us", Microseconds{node.compute}.count()},
                        {"send_us", Microseconds{node.send}.count()},
                        {"receive_us", Microseconds{node.receive}.count()}});
    }
    return list;
}

Document remediesToJson(const RemedyTrial& trial) {
    Document list = Document::array();
    for (const RemedyOutcome& outcome : trial.outcomes) {
        Document regained;
        if (const std::optional<PairedDifference>& change = outcome.change) {
            // Adding zero keeps −0 out.
            const auto bound = [&](double value) {
                return change->pairs > 1 ? Document(-value + 0.0) : Document();
            };
            regained = {{"value", -change->difference.value + 0.0},
                        {"low", bound(change->difference.high)},
                        {"high", bound(change->difference.low)}};
        }
        const bool ran = outcome.problem.empty();
        list.push_back({{"kind", nameOf(outcome.remedy.kind)},
                        {"title", outcome.remedy.title},
                        {"change", outcome.remedy.change},
                        {"verdict", outcome.verdict},
                        {"regained_s", regained},
                        {"failed_runs", ran ? Document(outcome.failedRuns) : Document()},
                        {"switches", ran ? Document(outcome.inventory.switches()) : Document()},
                        {"cables", ran ? Document(outcome.inventory.cables) : Document()},
                        {"scenario", Document::parse(scenarioToJson(outcome.remedy.scenario))}});
    }
    return list;
}

} // namespace

std::string diagnosisToJson(const Result& result, std::size_t job, const RemedyTrial* trial) {
    const Document whole = Document::parse(resultToJson(result));
    Document json;
    for (const char* key : {"version", "seed", "runs", "warnings"}) {
        json[key] = whole[key];
    }
    for (const char* key : {"name", "diagnosis", "lost_per_step_us", "lost_gpu_hours", "lost_money"}) {
        json[key] = whole["jobs"][job][key];
    }
    const StepTimings* timings = result.jobs[job].timings.get();
    json["steps"] = timings ? stepsToJson(*timings) : Document();
    json["nodes"] = timings ? nodesToJson(*timings, *result.fabric) : Document();
    json["remedy_runs"] = trial ? Document(trial->runs) : Document();
    json["remedies"] = trial ? remediesToJson(*trial) : Document();
    return json.dump(2) + "\n";
}

} // namespace stallscope
