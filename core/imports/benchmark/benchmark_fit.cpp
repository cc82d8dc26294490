#include "core/imports/benchmark/benchmark_fit.h"

#include "core/base/number_text.h"
#include "core/scenario/efficiency_curve.h"
#include "core/scenario/parameters/parameter.h"

#include <array>
#include <cmath>

namespace stallscope {
namespace {

/// The logarithms of the latency and the rate.
using Guess = std::array<double, 2>;

/// Gauss–Newton on the logarithms of the times, with Huber's weights. Being faster than a row costs little,
/// so the fit runs along the best rows, and those where NCCL does worse are left to the efficiency curve.
class Fit {
public:
    Fit(Scenario running, bool isOfScaleUp, std::vector<BenchmarkRow> rows, std::stop_token stop)
        : running_(std::move(running)), rows_(std::move(rows)),
          stop_(std::move(stop)), settings_{findSetting(isOfScaleUp ? "fabric.scale_up_latency_us"
                                                                    : "transport.message_overhead_us"),
                                            findSetting(isOfScaleUp ? "fabric.scale_up_gbps"
                                                                    : "fabric.link_gbps")} {}

    Scenario best() const {
        constexpr int maxRounds = 40;
        Guess guess{0, std::log(std::get<double>(settings_[1].valueIn(running_)))};
        std::vector<double> misses = missesAt(guess);
        for (int round = 0; round < maxRounds; ++round) {
            const Guess step = stepFrom(guess, misses);
            if (!improve(guess, misses, step)) {
                break;
            }
        }
        return scenarioAt(guess, true);
    }

private:
    static constexpr double huberWidth = 0.02;

    static double sideWeight(double miss) { return miss < 0 ? 0.05 : 1; }

    static double costOf(const std::vector<double>& misses) {
        double cost = 0;
        for (const double miss : misses) {
            cost += sideWeight(miss) * (std::abs(miss) < huberWidth
                                            ? miss * miss / 2
                                            : huberWidth * (std::abs(miss) - huberWidth / 2));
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
            const double weight =
                sideWeight(misses[row]) * std::min(1.0, huberWidth / std::max(std::abs(misses[row]), 1e-12));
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

/// By the secant method on the bytes sent, in which time is nearly linear.
double efficiencyOf(const Scenario& running, const BenchmarkRow& row, const std::stop_token& stop) {
    constexpr int maxRounds = 6;
    // Repeats of a benchmark differ by about as much.
    constexpr double harmlessMiss = 0.01;
    const auto missAt = [&](double inflation) {
        Scenario scenario = running;
        scenario.transport.efficiencyBySize = EfficiencyCurve({{row.size, 1 / inflation}}).text();
        return simulateRow(scenario, row, stop).error();
    };
    std::pair earlier(1.0, missAt(1));
    if (earlier.second > -harmlessMiss) {
        return 1;
    }
    double inflation = 2;
    for (int round = 0; round < maxRounds; ++round) {
        const double miss = missAt(inflation);
        if (std::abs(miss) < harmlessMiss / 4 || miss == earlier.second) {
            break;
        }
        const double next = inflation - miss * (inflation - earlier.first) / (miss - earlier.second);
        earlier = {inflation, miss};
        inflation = std::clamp(next, 1.0, 1 / EfficiencyCurve::minShare);
    }
    return 1 / inflation;
}

} // namespace

Scenario fitToRows(Scenario running, bool isOfScaleUp, const std::vector<BenchmarkRow>& rows,
                   const std::stop_token& stop) {
    running.transport.efficiencyBySize.clear();
    Scenario fitted = Fit(std::move(running), isOfScaleUp, rows, stop).best();
    std::vector<EfficiencyCurve::Point> points;
    for (const BenchmarkRow& row : rows) {
        if (points.empty() || points.back().size != row.size) {
            points.push_back({row.size, efficiencyOf(fitted, row, stop)});
        }
    }
    if (std::ranges::min(points, {}, &EfficiencyCurve::Point::share).share < 1) {
        fitted.transport.efficiencyBySize = EfficiencyCurve(std::move(points)).text();
    }
    return fitted;
}

} // namespace stallscope
