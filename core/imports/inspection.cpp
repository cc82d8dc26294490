#include "core/imports/inspection.h"

#include "core/base/format.h"
#include "core/fabric/inventory.h"
#include "core/imports/benchmark/benchmark_health.h"
#include "core/imports/benchmark/benchmark_scenario.h"
#include "core/scenario/custom_fabric.h"
#include "core/scenario/json/json_output.h"

namespace stallscope {
namespace {

constexpr int contentsVersion = 1;

void addLog(OrderedJson& contents, const BenchmarkLog& log, const Scenario& scenario) {
    contents["ranks"] = orNull(log.ranks);
    contents["nodes"] = orNull(log.nodes);
    contents["gpu"] = log.gpu.empty() ? OrderedJson() : OrderedJson(log.gpu);
    for (const BenchmarkTable& table : log.tables) {
        const BenchmarkRow& row = table.largest();
        const bool canJudge = table.kind() && log.ranks > 1;
        contents["tables"].push_back(
            {{"collective", table.collective.empty() ? OrderedJson() : OrderedJson(table.collective)},
             {"inferred", table.isInferred},
             {"rows", table.rows.size()},
             {"largest",
              {{"bytes", row.size.count},
               {"time_us", row.time.count()},
               {"busbw_gbytes_per_s", row.busBandwidth}}},
             {"warnings", canJudge ? healthWarnings(scenario, table, simulateTable(scenario, table))
                                   : std::vector<std::string>()}});
    }
    contents["assumptions"] = OrderedJson::array({scenario.description});
}

OrderedJson tailOf(const Distribution& seconds) {
    return {{"mean", seconds.mean()},
            {"p50", seconds.quantile(0.5)},
            {"p99", seconds.quantile(0.99)},
            {"max", seconds.max()}};
}

void addTimings(OrderedJson& contents, const MeasuredTimings& measured) {
    contents["ranks"] = measured.timings->ranks();
    contents["steps"] = measured.timings->steps.size();
    contents["rank_s"] = tailOf(measured.rankTime);
    contents["slowest_rank_s"] = tailOf(measured.slowestTime);
    OrderedJson suspects = OrderedJson::array();
    for (const Suspect& suspect : measured.diagnosis.suspects) {
        const std::string& label =
            measured.labels[std::ranges::find(measured.names, suspect.element) - measured.names.begin()];
        suspects.push_back({{"element", suspect.element},
                            {"label", label.empty() ? OrderedJson() : OrderedJson(label)},
                            {"layer", nameOf(layerOf(suspect.finding))},
                            {"share", suspect.share},
                            {"finding", nameOf(suspect.finding)},
                            {"cost_us", Microseconds{suspect.cost}.count()},
                            {"evidence", suspect.evidence}});
    }
    contents["diagnosis"] = {{"verdict", nameOf(measured.diagnosis.verdict)},
                             {"summary", measured.diagnosis.summary},
                             {"suspects", suspects}};
    contents["assumptions"] = measured.assumptions;
}

void addRows(std::vector<std::pair<std::string, std::string>>& rows, const std::string& path,
             const OrderedJson& value) {
    if (value.is_structured()) {
        for (const auto& member : value.items()) {
            const bool isText = value.is_array() && member.value().is_string();
            addRows(rows, isText ? path : path + (path.empty() ? "" : ".") + member.key(), member.value());
        }
    } else if (value.is_number()) {
        rows.emplace_back(path, formatNumber(value.get<double>(), value.is_number_integer() ? 15 : 5));
    } else {
        rows.emplace_back(path, value.is_string() ? value.get<std::string>() : value.dump());
    }
}

OrderedJson contentsOf(const OpenedFile& file) {
    OrderedJson contents{{"format", nameOf(file.format)}};
    const Scenario& scenario = file.scenario;
    if (file.hasMeasurements()) {
        file.log ? addLog(contents, *file.log, scenario) : addTimings(contents, *file.timings);
        return contents;
    }
    if (const std::optional<Cabling>& cabling = file.cabling) {
        contents["endpoints"] = cabling->endpointCount();
        contents["switches"] = cabling->switchCount() + cabling->scaleUpSwitches;
        contents["links"] = cabling->cables().size() + cabling->scaleUpLinks + cabling->uselessCables();
        contents["nvswitches"] = cabling->scaleUpSwitches;
    } else {
        contents["name"] = scenario.name;
        contents["gpus"] = scenario.fabric.gpus;
        contents["jobs"] = scenario.jobs.size();
        contents["faults"] = scenario.faults.size();
    }
    contents["tiers"] = countTiers(scenario.fabric);
    if (const CustomFabric* custom = scenario.fabric.custom.get()) {
        contents["nodes"] = custom->nodes.size();
        contents["leaves"] = custom->switches[0].size();
        contents["spines"] = custom->switches[1].size();
        contents["cores"] = custom->switches[2].size();
        contents["nic_gbps"] = custom->nicRate.gbps;
        contents["assumptions"] = custom->assumptions;
    }
    return contents;
}

} // namespace

std::vector<std::pair<std::string, std::string>> describeContents(const OpenedFile& file) {
    std::vector<std::pair<std::string, std::string>> rows;
    addRows(rows, {}, contentsOf(file));
    return rows;
}

std::string contentsToJson(const OpenedFile& file) {
    OrderedJson root{{"version", contentsVersion}};
    root.update(contentsOf(file));
    return documentText(root);
}

} // namespace stallscope
