// Times a sweep against its goal, and the loss budget.

#include "core/base/format.h"
#include "core/review/loss_budget.h"
#include "core/review/sweep.h"
#include "tests/support/scenarios.h"

#include <ctime>
#include <iostream>

namespace stallscope::test {
namespace {

struct SweepTiming {
    Seconds wall{};
    Seconds cpu{};

    std::string describe() const { return formatDuration(wall) + " (" + formatDuration(cpu) + " of CPU)"; }
};

/// The median of three.
SweepTiming timeThrice(const std::function<void()>& work) {
    std::array<SweepTiming, 3> timings;
    for (SweepTiming& timing : timings) {
        const auto start = std::chrono::steady_clock::now();
        const std::clock_t startOfCpu = std::clock();
        work();
        timing = {std::chrono::steady_clock::now() - start,
                  Seconds{static_cast<double>(std::clock() - startOfCpu) / CLOCKS_PER_SEC}};
    }
    std::ranges::sort(timings, {}, &SweepTiming::wall);
    return timings[1];
}

bool benchSweep() {
    constexpr int threads = 2;
    constexpr Seconds goal{10};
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
    const SweepTiming sweep = timeThrice([&] { playSweep(plan, Sweep(plan).pending(), noteError, threads); });
    std::ranges::sort(errors);
    std::cout << "Sweep of " << plan.columns() << " loss rates by " << plan.rows() << " GPU counts up to "
              << formatCount(std::get<double>(plan.axes[1].values.back())) << ", " << plan.runs
              << " runs each, two threads: " << sweep.describe() << ", mean step within ±"
              << formatPercent(errors[errors.size() / 2]) << " (at worst ±" << formatPercent(errors.back())
              << "); goal " << formatDuration(goal) << (sweep.wall < goal ? "\n" : "  MISSED\n");
    for (const std::string gpus : {"256", "4,096"}) {
        const Scenario scenario = defaultsWith({"fabric.gpus=" + gpus});
        std::cout << "Loss budget, all ten searches at " << gpus << " GPUs: "
                  << timeThrice([&] { findLossBudget(scenario, 0, {}, {.threads = threads}); }).describe()
                  << "\n";
    }
    return sweep.wall < goal;
}

} // namespace
} // namespace stallscope::test

int main() {
    try {
        return stallscope::test::benchSweep() ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\n";
        return 1;
    }
}
