// Times what threads gain, a sweep against its goal, and the loss budget.

#include "core/review/loss_budget.h"
#include "core/review/sweep.h"
#include "tests/bench/timing.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

void benchThreads(Scoreboard& board) {
    for (const char* settings : {"runs=3000", "runs=300; fabric.gpus=4096"}) {
        const Scenario scenario = defaultsWith({settings});
        const auto timeOn = [&](int threads) {
            return timeOnce([&] { runStudy(scenario, {.threads = threads}); }).wall;
        };
        // In turns, so that both meet the same spells of a shared machine.
        std::array<double, 5> gains{};
        std::ranges::generate(gains, [&] { return timeOn(1) / timeOn(2); });
        std::ranges::sort(gains);
        const double gain = gains[gains.size() / 2];
        board.report("Two threads against one, " + formatCount(scenario.fabric.gpus, "GPU") + ": " +
                         formatNumber(gain) + " times as fast",
                     "1.8", gain >= 1.8);
    }
}

/// From 1,280 GPUs to 12,800, and on to 128,000.
void benchSizes(Scoreboard& board) {
    for (const std::string kind : {"all-reduce", "all-to-all"}) {
        std::vector<Seconds> costs;
        for (const std::string gpus : {"1280", "12800", "128000"}) {
            const Scenario scenario =
                defaultsWith({"runs=4; fabric.gpus=" + gpus, "jobs.0.collectives.0.kind=" + kind});
            costs.push_back(
                medianTiming(3, [&] { runStudy(scenario, {.threads = 1, .diagnoses = false}); }).cpu);
        }
        board.report("Ten times the GPUs, " + kind + ": " + formatNumber(costs[1] / costs[0]) + " and " +
                         formatNumber(costs[2] / costs[1]) + " times the cost",
                     "15", std::max(costs[1] / costs[0], costs[2] / costs[1]) <= 15);
    }
}

void benchSweep(Scoreboard& board) {
    constexpr int threads = 2;
    SweepPlan plan;
    for (const char* key : {"loss.rate", "fabric.gpus"}) {
        plan.axes.push_back(readSweepAxis(findSetting(key), "", plan.scenario));
    }
    std::vector<double> errors;
    const auto noteError = [&](std::size_t /*index*/, const SweepPoint& point) {
        const SweepReading step = point.figures[sweepFigureIndex("step_mean_us")].value_or(SweepReading{});
        errors.push_back(step.interval
                             ? step.interval->second / step.value - 1
                             : throw std::runtime_error("a point has no step time. " + point.problem));
    };
    const Timing sweep =
        medianTiming(3, [&] { simulateSweep(plan, Sweep(plan).pending(), noteError, threads); });
    std::ranges::sort(errors);
    board.reportTime(
        "Sweep of " + std::to_string(plan.columns()) + " loss rates by " + std::to_string(plan.rows()) +
            " GPU counts up to " + formatCount(std::get<double>(plan.axes[1].values.back())) + ", " +
            std::to_string(plan.runs) + " runs each, two threads, mean step within ±" +
            formatPercent(errors[errors.size() / 2]) + " (at worst ±" + formatPercent(errors.back()) + ")",
        sweep.wall, Seconds{10});
    for (const std::string gpus : {"256", "4,096"}) {
        const Scenario scenario = defaultsWith({"fabric.gpus=" + gpus});
        std::cout << "Loss budget, all ten searches at " << gpus << " GPUs: "
                  << formatDuration(
                         medianTiming(3, [&] { findLossBudget(scenario, 0, {}, {.threads = threads}); }).wall)
                  << "\n";
    }
}

} // namespace
} // namespace stallscope::test

int main() {
    using namespace stallscope::test;
    return Scoreboard::run([](Scoreboard& board) {
        benchThreads(board);
        benchSizes(board);
        benchSweep(board);
    });
}
