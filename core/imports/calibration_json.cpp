#include "core/imports/calibration_json.h"

#include "core/scenario/json/json_output.h"
#include "core/scenario/json/scenario_json.h"

namespace stallscope {
namespace {

constexpr int calibrationVersion = 1;

OrderedJson rowsToJson(const std::vector<SimulatedRow>& rows) {
    OrderedJson list = OrderedJson::array();
    for (const SimulatedRow& row : rows) {
        list.push_back({{"bytes", row.measured.size.count},
                        {"measured_busbw_gbytes_per_s", row.measured.busBandwidth},
                        {"simulated_busbw_gbytes_per_s", row.busBandwidth},
                        {"time_error", row.error()}});
    }
    return list;
}

} // namespace

std::string calibrationToJson(const Calibration& calibration, const BenchmarkTable& table) {
    const OrderedJson root{{"version", calibrationVersion},
                           {"collective", table.collective},
                           {"verdict", calibration.sentence()},
                           {"fits", calibration.isOfScaleUp ? "nvlink" : "nic"},
                           {"latency_us", calibration.latency.count()},
                           {"launch_us", calibration.scenario.library.launch->count()},
                           {"gbps", calibration.rate.gbps},
                           {"efficiency", calibration.efficiency},
                           {"median_error", calibration.medianError},
                           {"worst_error", calibration.worstError},
                           {"fitted", rowsToJson(calibration.fitted)},
                           {"held_out", rowsToJson(calibration.heldOut)},
                           {"warnings", calibration.warnings},
                           {"scenario", OrderedJson::parse(scenarioToJson(calibration.scenario))}};
    return documentText(root);
}

} // namespace stallscope
