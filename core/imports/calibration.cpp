#include "core/imports/calibration.h"

#include "core/base/format.h"
#include "core/base/number_text.h"
#include "core/base/version.h"
#include "core/scenario/editing.h"
#include "core/scenario/scenario_json.h"

#include <nlohmann/json.hpp>

#include <array>
#include <cmath>

namespace stallscope {
namespace {

constexpr Bytes leastFittedSize = mebibytes(1);
constexpr double errorGoal = 0.1;

/// The logarithms of the latency and the rate.
using Guess = std::array<double, 2>;

/// Gauss–Newton on the logarithms of the times. Huber's weights keep a size at which NCCL changes protocol
/// from pulling the rest along.
class Fit {
public:
    Fit(Scenario running, bool isOfScaleUp, std::vector<BenchmarkRow> rows, std::stop_token stop)
        : running_(std::move(running)), rows_(std::move(rows)),
          stop_(std::move(stop)), settings_{findSetting(isOfScaleUp ? "fabric.scale_up_latency_us"
                                                                    : "transport.message_overhead_us"),
                                            findSetting(isOfScaleUp ? "fabric.scale_up_gbps"
                                                                    : "fabric.link_gbps")} {}

    Scenario best() const {
        constexpr int mostRounds = 25;
        Guess guess{0, std::log(std::get<double>(settings_[1].valueIn(running_)))};
        std::vector<double> misses = missesAt(guess);
        for (int round = 0; round < mostRounds; ++round) {
            const Guess step = stepFrom(guess, misses);
            if (!improve(guess, misses, step)) {
                break;
            }
        }
        return scenarioAt(guess, true);
    }

private:
    static constexpr double huberWidth = 0.05;

    static double costOf(const std::vector<double>& misses) {
        double cost = 0;
        for (const double miss : misses) {
            cost += std::abs(miss) < huberWidth ? miss * miss / 2
                                                : huberWidth * (std::abs(miss) - huberWidth / 2);
        }
        return cost;
    }

    Scenario scenarioAt(const Guess& guess, bool rounds = false) const {
        Scenario scenario = running_;
        for (std::size_t index = 0; index < guess.size(); ++index) {
            const Range allowed = settings_.at(index).parameter->allowed;
            const double value =
                std::clamp(std::exp(guess.at(index)), std::max(allowed.low, 1e-3), allowed.high);
            const int digits = 3 - static_cast<int>(std::floor(std::log10(value)));
            settings_.at(index).assign(
                scenario,
                rounds ? shiftDecimalPoint(std::round(shiftDecimalPoint(value, digits)), -digits) : value);
        }
        return scenario;
    }

    std::vector<double> missesAt(const Guess& guess) const {
        const Scenario scenario = scenarioAt(guess);
        std::vector<double> misses;
        for (const BenchmarkRow& row : rows_) {
            misses.push_back(std::log1p(simulateRow(scenario, row, stop_).error()));
        }
        return misses;
    }

    Guess stepFrom(const Guess& guess, const std::vector<double>& misses) const {
        constexpr double nudge = 0.02;
        const std::vector<double> later = missesAt({guess[0] + nudge, guess[1]});
        const std::vector<double> faster = missesAt({guess[0], guess[1] + nudge});
        // The normal equations, damped a little for a parameter that changes nothing.
        double aa = 1e-9;
        double ab = 0;
        double bb = 1e-9;
        Guess pull{};
        for (std::size_t row = 0; row < misses.size(); ++row) {
            const double weight = std::min(1.0, huberWidth / std::max(std::abs(misses[row]), 1e-12));
            const double a = (later[row] - misses[row]) / nudge;
            const double b = (faster[row] - misses[row]) / nudge;
            aa += weight * a * a;
            ab += weight * a * b;
            bb += weight * b * b;
            pull = {pull[0] - weight * a * misses[row], pull[1] - weight * b * misses[row]};
        }
        const double determinant = aa * bb - ab * ab;
        return {std::clamp((bb * pull[0] - ab * pull[1]) / determinant, -1.5, 1.5),
                std::clamp((aa * pull[1] - ab * pull[0]) / determinant, -0.7, 0.7)};
    }

    /// Takes as much of the step as helps. False once nothing does.
    bool improve(Guess& guess, std::vector<double>& misses, const Guess& step) const {
        for (const double share : {1.0, 0.3, 0.1}) {
            const Guess next{guess[0] + share * step[0], guess[1] + share * step[1]};
            if (std::vector<double> nextMisses = missesAt(next);
                costOf(nextMisses) < costOf(misses) * (1 - 1e-4)) {
                guess = next;
                misses = std::move(nextMisses);
                return true;
            }
        }
        return false;
    }

    Scenario running_;
    std::vector<BenchmarkRow> rows_;
    std::stop_token stop_;
    std::array<Setting, 2> settings_;
};

void judge(Calibration& calibration) {
    std::vector<double> errors;
    for (const SimulatedRow& row : calibration.heldOut) {
        errors.push_back(std::abs(row.error()));
    }
    std::ranges::sort(errors);
    calibration.medianError = (errors[errors.size() / 2] + errors[(errors.size() - 1) / 2]) / 2;
    calibration.worstError = errors.back();
    if (calibration.worstError > errorGoal) {
        calibration.warnings.push_back(
            "One latency and one rate do not hold every size within " + formatPercent(errorGoal) +
            ". NCCL changes its protocol and channels with the size, and the simulation does not.");
    }
    if (calibration.efficiency > 1.05) {
        calibration.warnings.emplace_back("The log is faster than the scenario's links allow. They are "
                                          "faster than assumed, or switches reduce the data.");
    }
}

nlohmann::ordered_json rowsToJson(const std::vector<SimulatedRow>& rows) {
    nlohmann::ordered_json list = nlohmann::ordered_json::array();
    for (const SimulatedRow& row : rows) {
        list.push_back({{"bytes", row.measured.size.count},
                        {"measured_busbw_gbytes_per_s", row.measured.busBandwidth},
                        {"simulated_busbw_gbytes_per_s", row.busBandwidth},
                        {"time_error", row.error()}});
    }
    return list;
}

} // namespace

std::string Calibration::sentence() const {
    return std::string(isOfScaleUp ? "NVLink acts" : "Links act") + " as " + formatNumber(rate.gbps, 4) +
           " Gb/s, which is " + formatPercent(efficiency) + " of the rate given, with " +
           formatDuration(latency) + " for each message. On the " +
           formatCount(static_cast<double>(heldOut.size()), "size") +
           " left out of the fit, the time is off by " + formatPercent(medianError) + " in the median and " +
           formatPercent(worstError) + " at worst.";
}

Calibration calibrate(const Scenario& scenario, const BenchmarkTable& table, const std::stop_token& stop) {
    const Scenario running = runningTable(scenario, table);
    const std::vector<BenchmarkRow> rows = rowsToSimulate(table, leastFittedSize);
    if (rows.size() < 4) {
        throw InputError({}, "a calibration needs four sizes from 1 MiB up, and the table has " +
                                 formatCount(static_cast<double>(rows.size())));
    }
    const auto isFitted = [&](std::size_t at) { return (rows.size() - at) % 2 == 1; };
    std::vector<BenchmarkRow> fitted;
    for (std::size_t at = isFitted(0) ? 0 : 1; at < rows.size(); at += 2) {
        fitted.push_back(rows[at]);
    }
    const bool isOfScaleUp = jobSizes(running).front() <= running.fabric.gpusInDomain();
    Calibration calibration{Fit(running, isOfScaleUp, fitted, stop).best(), isOfScaleUp};
    const FabricSpec& fabric = calibration.scenario.fabric;
    calibration.latency =
        isOfScaleUp ? fabric.scaleUpLatency : calibration.scenario.transport.messageOverhead;
    calibration.rate = isOfScaleUp ? fabric.scaleUpRate : fabric.linkRate;
    calibration.efficiency =
        calibration.rate.gbps / (isOfScaleUp ? running.fabric.scaleUpRate : running.fabric.linkRate).gbps;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        (isFitted(at) ? calibration.fitted : calibration.heldOut)
            .push_back(simulateRow(calibration.scenario, rows[at], stop));
    }
    calibration.warnings = healthWarnings(scenario, table, simulateTable(scenario, table, stop));
    if (usesTwoNodeTree(running, table)) {
        calibration.warnings.emplace_back(
            "On two nodes NCCL may use a tree, which sends as little as half of what a ring does, so a tree "
            "was fitted. "
            "The rate holds for this case alone; for others, calibrate on more nodes.");
    }
    judge(calibration);
    return calibration;
}

std::string calibrationToJson(const Calibration& calibration, const BenchmarkTable& table) {
    const nlohmann::ordered_json root{
        {"version", productVersion()},
        {"collective", table.collective},
        {"verdict", calibration.sentence()},
        {"fits", calibration.isOfScaleUp ? "nvlink" : "nic"},
        {"latency_us", calibration.latency.count()},
        {"gbps", calibration.rate.gbps},
        {"efficiency", calibration.efficiency},
        {"median_error", calibration.medianError},
        {"worst_error", calibration.worstError},
        {"fitted", rowsToJson(calibration.fitted)},
        {"held_out", rowsToJson(calibration.heldOut)},
        {"warnings", calibration.warnings},
        {"scenario", nlohmann::ordered_json::parse(scenarioToJson(calibration.scenario))}};
    return root.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

} // namespace stallscope
