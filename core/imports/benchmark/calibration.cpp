#include "core/imports/benchmark/calibration.h"

#include "core/base/format.h"
#include "core/base/text.h"
#include "core/imports/benchmark/benchmark_fit.h"
#include "core/imports/benchmark/benchmark_health.h"
#include "core/imports/benchmark/logged_hardware.h"
#include "core/scenario/jobs.h"

#include <cmath>

namespace stallscope {
namespace {

constexpr Bytes minFittedSize = mebibytes(1);
constexpr double errorGoal = 0.1;
/// No real message overhead or launch latency is below this.
constexpr Microseconds leastLatency{0.5};

/// The NICs are at most as fast as the scenario or the catalogue has them, unless the log could not have run
/// on those. NVLink can at most use all of its rate.
DataRate fastestRate(const Scenario& running, const BenchmarkTable& table, bool isOfScaleUp) {
    const FabricSpec& fabric = running.fabric;
    if (isOfScaleUp) {
        const double nominal = std::max(fabric.nominalScaleUpRate().gbps, fabric.gpu().scaleUpRate.gbps);
        return {nominal / fabric.scaleUpEfficiency.value_or(fabric.gpu().scaleUpEfficiency)};
    }
    const DataRate needed = leastNicRate(table, fabric, static_cast<int>(jobSizes(running).front()));
    const double ports = fabric.planes.value_or(1);
    return {std::max({fabric.portRate().gbps, fabric.gpu().nicRate.gbps / ports,
                      nicWithAtLeast(needed).value_or(DataRate{0}).gbps / ports})};
}

/// What NVLink gives beyond its usual share of the nominal rate is a better efficiency.
void keepNominalRate(FabricSpec& fitted, const FabricSpec& before) {
    const double nominal = std::max(before.nominalScaleUpRate().gbps, before.gpu().scaleUpRate.gbps);
    if (fitted.nominalScaleUpRate().gbps > nominal) {
        fitted.scaleUpEfficiency =
            std::min(1.0, std::round(1e3 * fitted.attainableScaleUpRate().gbps / nominal) / 1e3);
        fitted.scaleUpRate = {nominal};
    }
}

/// The fit takes every other figure of the hardware from the scenario, so the GPUs have to match.
void warnOfOtherGpu(std::vector<std::string>& warnings, const BenchmarkLog& log, const FabricSpec& fabric) {
    if (const LoggedGpu logged = identifyGpu(log.gpu); logged.isKnown && logged.type != fabric.gpuType) {
        warnings.push_back("The log was measured on " + inQuotes(log.gpu) + ", but the scenario has " +
                           std::string(fabric.gpu().label) +
                           " GPUs. To match the log, set fabric.gpu_type to " +
                           std::string(gpuOf(logged.type).name) + ".");
    }
}

void judge(Calibration& calibration) {
    std::vector<double> errors;
    for (const SimulatedRow& row : calibration.heldOut) {
        errors.push_back(std::abs(row.error()));
    }
    std::ranges::sort(errors);
    calibration.medianError = (errors[errors.size() / 2] + errors[(errors.size() - 1) / 2]) / 2;
    calibration.worstError = errors.back();
    const bool lacksLatency =
        calibration.latency < leastLatency && *calibration.scenario.library.launch < leastLatency;
    if (calibration.worstError > errorGoal) {
        calibration.warnings.push_back(
            "The fit does not match every size within " + formatPercent(errorGoal) +
            (lacksLatency ? ". The small sizes are faster than the library's own latencies allow, so the "
                            "fitted latencies are not meaningful."
                          : ". This cluster's library changes its algorithm or protocol at different sizes "
                            "than the model does, or is slower with one of them."));
    }
    if (calibration.fitted.back().error() > errorGoal && calibration.efficiency >= 1) {
        calibration.warnings.emplace_back(
            "The log is still faster than the fit, which limits the link rate to what the hardware is likely "
            "to have. Check that the scenario has the log's GPUs and NICs per node. If the links are faster, "
            "or the switches do in-network reduction, set that first.");
    }
}

} // namespace

std::string Calibration::sentence() const {
    return std::string(isOfScaleUp ? "NVLink behaves" : "Links behave") + " like " +
           formatNumber(rate.gbps, 4) + " Gb/s, which is " + formatPercent(efficiency) +
           " of the configured rate, with " + formatDuration(latency) + " per message and " +
           formatDuration(*scenario.library.launch) + " to launch. On the " +
           formatCount(static_cast<double>(heldOut.size()), "size") +
           " left out of the fit, the time is off by " + formatPercent(medianError) + " in the median and " +
           formatPercent(worstError) + " at worst.";
}

Calibration calibrate(const Scenario& scenario, const BenchmarkLog& log, const BenchmarkTable& table,
                      const std::stop_token& stop, const OnShareDone& onProgress) {
    const Scenario running = runningTable(scenario, table);
    const std::vector<BenchmarkRow> rows = rowsToSimulate(table, minFittedSize);
    if (rows.size() < 4) {
        throw InputError({}, "a calibration needs four sizes from 1 MiB up, and the table has " +
                                 formatCount(static_cast<double>(rows.size())));
    }
    const auto isFitted = [&](std::size_t at) { return at == 0 || (rows.size() - at) % 2 == 1; };
    std::vector<BenchmarkRow> fitted;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        if (isFitted(at)) {
            fitted.push_back(rows[at]);
        }
    }
    const bool isOfScaleUp = jobSizes(running).front() <= running.fabric.gpusInDomain();
    Calibration calibration{
        fitToRows(running, isOfScaleUp, fastestRate(running, table, isOfScaleUp), fitted, stop, onProgress),
        isOfScaleUp};
    if (isOfScaleUp) {
        keepNominalRate(calibration.scenario.fabric, running.fabric);
    }
    const FabricSpec& fabric = calibration.scenario.fabric;
    calibration.latency =
        isOfScaleUp ? fabric.scaleUpLatency : calibration.scenario.transport.messageOverhead;
    calibration.rate = isOfScaleUp ? fabric.nominalScaleUpRate() : fabric.portRate();
    calibration.efficiency =
        calibration.rate.gbps /
        (isOfScaleUp ? running.fabric.nominalScaleUpRate() : running.fabric.portRate()).gbps;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        (isFitted(at) ? calibration.fitted : calibration.heldOut)
            .push_back(simulateRow(calibration.scenario, rows[at], stop));
    }
    calibration.warnings = warningsOfWholeLog(log);
    warnOfOtherGpu(calibration.warnings, log, scenario.fabric);
    std::ranges::copy(healthWarnings(log, table, scenario, simulateRow(running, table.largest(), stop)),
                      std::back_inserter(calibration.warnings));
    judge(calibration);
    return calibration;
}

} // namespace stallscope
