#include "core/imports/benchmark/benchmark_fit.h"

#include "core/base/number_text.h"
#include "core/study/analysis/automatic_choices.h"
#include "core/workload/library/nccl_constants.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

/// A compass search on the logarithms of the settings, with Huber loss on the logarithms of the times. It
/// uses no gradients, since times jump where the library changes its algorithm or protocol.
class Fit {
public:
    Fit(Scenario running, bool isOfScaleUp, DataRate fastest, std::span<const BenchmarkRow> rows,
        std::stop_token stop)
        : running_(std::move(running)), fastest_(fastest), rows_(rows),
          stop_(std::move(stop)), settings_{
                                      findSetting(isOfScaleUp ? "fabric.scale_up_gbps" : "fabric.link_gbps"),
                                      findSetting(isOfScaleUp ? "fabric.scale_up_latency_us"
                                                              : "transport.message_overhead_us"),
                                      findSetting("library.launch_us")} {
        running_.library.launch = running_.library.launch.value_or(
            nccl::figuresOf(running_.library.protocol.value_or(LibraryProtocol::Simple)).launch);
        for (std::size_t axis = 0; axis < start_.size(); ++axis) {
            start_.at(axis) =
                std::log(std::max(std::get<double>(valueInUse(settings_.at(axis), running_)), minStart));
        }
    }

    Scenario best(const OnShareDone& onProgress) const {
        constexpr int halvings = 9;
        constexpr int maxSweeps = 8;
        Guess guess = start_;
        // The largest size almost determines the rate. Without this start, the search would explain a slow
        // link by latency.
        guess[0] += std::min(0.0, std::log1p(simulateRow(scenarioAt(guess), rows_.back(), stop_).error()));
        double cost = costAt(guess);
        double done = 0;
        // The launch comes last, since on one algorithm it cannot be told from the latency.
        for (const std::size_t axes : {2, 3}) {
            for (int halving = 0; halving < halvings; ++halving) {
                for (int sweep = 0; sweep < maxSweeps && improve(guess, cost, axes, std::ldexp(1, -halving));
                     ++sweep) {
                }
                // A step costs in proportion to its axes.
                done += static_cast<double>(axes) / ((2 + 3) * halvings);
                if (onProgress) {
                    onProgress(std::min(done, 1.0));
                }
            }
        }
        return scenarioAt(guess);
    }

private:
    using Guess = std::array<double, 3>;

    /// For a setting that is zero, which has no logarithm.
    static constexpr double minStart = 0.1;
    /// The first step along each axis. Times follow the rate closely, and the latencies only at small sizes.
    static constexpr Guess firstSteps{0.25, 2, 2};

    /// Rounds each setting to four significant digits.
    Scenario scenarioAt(const Guess& guess) const {
        Scenario scenario = running_;
        for (std::size_t axis = 0; axis < guess.size(); ++axis) {
            const Range allowed = settings_.at(axis).parameter->allowed;
            const double value = std::clamp(std::exp(guess.at(axis)), std::max(allowed.low, 1e-3),
                                            axis == 0 ? std::min(allowed.high, fastest_.gbps) : allowed.high);
            const int digits = 3 - static_cast<int>(std::floor(std::log10(value)));
            settings_.at(axis).assign(
                scenario, shiftDecimalPoint(std::round(shiftDecimalPoint(value, digits)), -digits));
        }
        return scenario;
    }

    double costAt(const Guess& guess) const {
        constexpr double huberWidth = 0.02;
        // A disturbance can make a row slower than its hardware, and never faster.
        constexpr double slowRowWeight = 1.0 / 3;
        // Regularization: a setting that the rows do not determine stays at its start.
        constexpr double pull = 1e-5;
        const Scenario scenario = scenarioAt(guess);
        double cost = 0;
        for (const BenchmarkRow& row : rows_) {
            const double error = std::log1p(simulateRow(scenario, row, stop_).error());
            const double miss = std::abs(error);
            cost +=
                miss < huberWidth
                    ? miss * miss / 2
                    : huberWidth * (huberWidth / 2 + (miss - huberWidth) * (error < 0 ? slowRowWeight : 1));
        }
        for (std::size_t axis = 0; axis < guess.size(); ++axis) {
            cost += pull * std::abs(guess.at(axis) - start_.at(axis)) / firstSteps.at(axis);
        }
        return cost;
    }

    /// Tries a step each way along each of the first axes. False when none helps.
    bool improve(Guess& guess, double& cost, std::size_t axes, double scale) const {
        const double before = cost;
        for (std::size_t axis = 0; axis < axes; ++axis) {
            for (const double direction : {1.0, -1.0}) {
                Guess next = guess;
                next.at(axis) += direction * scale * firstSteps.at(axis);
                if (const double nextCost = costAt(next); nextCost < cost) {
                    guess = next;
                    cost = nextCost;
                    break;
                }
            }
        }
        return cost < before;
    }

    Scenario running_;
    DataRate fastest_;
    std::span<const BenchmarkRow> rows_;
    std::stop_token stop_;
    std::array<Setting, 3> settings_;
    Guess start_{};
};

} // namespace

Scenario fitToRows(Scenario running, bool isOfScaleUp, DataRate fastest,
                   const std::vector<BenchmarkRow>& rows, const std::stop_token& stop,
                   const OnShareDone& onProgress) {
    running.transport.efficiencyBySize.clear();
    return Fit(std::move(running), isOfScaleUp, fastest, rows, stop).best(onProgress);
}

} // namespace stallscope
