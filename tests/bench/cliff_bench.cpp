// Hunts for the settings that are slowest to give a first estimate, to settle, and to cancel.
// Arguments: GPUS, one of the sizes of the interactive goals, and optionally "jobs" or "imported".

#include "core/base/input_error.h"
#include "core/study/study.h"
#include "tests/bench/cliff_grid.h"
#include "tests/bench/interactive_goals.h"
#include "tests/bench/timing.h"

#include <condition_variable>
#include <map>
#include <thread>

namespace stallscope::test {
namespace {

using Cell = CliffGrid::Cell;

/// A cell may take this many times what the goals allow.
constexpr double allowance = 5;
/// Each part of a search begins no new cell after this long.
constexpr Seconds partLength{25};

std::chrono::steady_clock::time_point endOfPart() {
    return std::chrono::steady_clock::now() +
           std::chrono::duration_cast<std::chrono::milliseconds>(partLength);
}

/// Simulates one run with two threads, and asks it to stop after `timeout`. Gives the time before and after
/// that.
std::pair<Seconds, Seconds> simulateAtMost(Scenario scenario, Seconds timeout) {
    using Clock = std::chrono::steady_clock;
    scenario.runs = 1;
    std::stop_source stop;
    Clock::time_point asked;
    std::jthread watchdog([&](const std::stop_token& done) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, done, timeout, [] { return false; });
        asked = Clock::now();
        stop.request_stop();
    });
    const Clock::time_point start = Clock::now();
    try {
        runStudy(scenario, {.threads = 2, .diagnoses = false}, stop.get_token());
    } catch (const InputError&) {
        // A fault may partition the job, and that is an answer too.
        stop.request_stop();
    }
    const Clock::time_point end = Clock::now();
    watchdog = {};
    return {std::min(asked, end) - start, end - std::min(asked, end)};
}

/// On two threads, until the mean JCT is within ±1% or all runs are simulated. Past `timeout` it is
/// projected, with an error that falls as the root of the runs.
Seconds timeToSettle(const Scenario& scenario, Seconds timeout) {
    const auto start = std::chrono::steady_clock::now();
    std::stop_source stop;
    double stretch = 1;
    const auto look = [&](const std::shared_ptr<const Result>& estimate) {
        if (isWithinOnePercent(*estimate)) {
            stop.request_stop();
        } else if (std::chrono::steady_clock::now() - start > timeout && estimate->runs >= minTrustedRuns) {
            const double error = estimate->jobs[0].meanJct.relativeError() / 0.01;
            stretch = std::min(static_cast<double>(scenario.runs) / estimate->runs, error * error);
            stop.request_stop();
        }
    };
    try {
        // On the schedule of the window.
        const ProgressSchedule schedule{.holdAfterFirst = std::chrono::milliseconds(30),
                                        .diagnosisDelay = std::chrono::milliseconds(150)};
        runStudy(scenario, {.threads = 2, .onEstimate = look, .schedule = schedule}, stop.get_token());
    } catch (const InputError&) {
        stretch = 1;
    }
    return stretch * (std::chrono::steady_clock::now() - start);
}

/// Prints the median and how many pass the limit.
void describe(const std::string& what, std::vector<Seconds> times, Seconds limit) {
    std::ranges::sort(times);
    std::cout << "  " << what << ", " << times.size() << " random cells: median "
              << formatDuration(times[times.size() / 2]) << ", "
              << times.end() - std::ranges::upper_bound(times, limit) << " over " << formatDuration(limit)
              << std::endl;
}

class CliffSearch {
public:
    CliffSearch(const InteractiveGoal& goal, Cluster cluster) : goal_(goal), grid_(goal.gpus, cluster) {}

    /// Draws cells, and from the worst on lets each axis in turn take its worst value.
    void timeFirstEstimates(Scoreboard& board, std::size_t cells) {
        RandomStream random(RandomKey(goal_.gpus));
        std::vector<Seconds> drawn;
        for (const auto end = endOfPart(); drawn.size() < cells && std::chrono::steady_clock::now() < end;) {
            drawn.push_back(timeOf(drawCell(random)));
        }
        describe("First estimate", drawn, allowance * goal_.firstEstimate);
        const auto end = endOfPart();
        for (std::size_t axis = 0; axis < grid_.axisCount(); ++axis) {
            Cell cell = slowest(1).front();
            for (cell[axis] = 0; cell[axis] < grid_.lengthOf(axis) && std::chrono::steady_clock::now() < end;
                 ++cell[axis]) {
                timeOf(cell);
            }
        }
        const Cell worst = slowest(1).front();
        board.reportTime("    Worst of " + std::to_string(times_.size()) + ", " + grid_.settingsOf(worst) +
                             (timeOf(worst) > 0.9 * timeout() ? ", cut off" : ""),
                         timeOf(worst), allowance * goal_.firstEstimate);
    }

    void timeCancelling(Scoreboard& board) {
        Seconds longest{};
        const auto end = endOfPart();
        for (const Cell& cell : slowest(3)) {
            for (const double share : {0.2, 0.5, 0.8}) {
                if (std::chrono::steady_clock::now() > end) {
                    break;
                }
                longest =
                    std::max(longest, simulateAtMost(grid_.scenarioOf(cell), share * timeOf(cell)).second);
            }
        }
        board.reportTime("  Cancelling the worst", longest, cancelGoal);
    }

    void timeSettling(Scoreboard& board, std::size_t cells) {
        RandomStream random(RandomKey(goal_.gpus));
        std::vector<Seconds> times;
        std::pair<Seconds, Cell> worst;
        for (const auto end = endOfPart(); times.size() < cells && std::chrono::steady_clock::now() < end;) {
            const Cell cell = drawCell(random);
            times.push_back(timeToSettle(grid_.scenarioOf(cell), goal_.settling / 2));
            worst = std::max(worst, {times.back(), cell});
        }
        describe("JCT within ±1%, projected past " + formatDuration(goal_.settling / 2), times,
                 allowance * goal_.settling);
        board.reportTime("    Worst, " + grid_.settingsOf(worst.second), worst.first,
                         allowance * goal_.settling);
    }

private:
    Seconds timeout() const {
        return std::clamp(8 * allowance * goal_.firstEstimate, Seconds{3}, Seconds{20});
    }

    bool canRun(const Cell& cell) const {
        try {
            return !Experiment(grid_.scenarioOf(cell)).jobs.empty();
        } catch (const InputError&) {
            return false;
        }
    }

    Cell drawCell(RandomStream& random) const {
        Cell cell = grid_.draw(random);
        while (!canRun(cell)) {
            cell = grid_.draw(random);
        }
        return cell;
    }

    /// 0 for a cell that cannot run.
    Seconds timeOf(const Cell& cell) {
        const auto [entry, isNew] = times_.try_emplace(cell);
        if (isNew && canRun(cell)) {
            entry->second = simulateAtMost(grid_.scenarioOf(cell), timeout()).first;
            if (entry->second > allowance * goal_.firstEstimate) {
                std::cerr << "      " << formatDuration(entry->second) << "  " << grid_.settingsOf(cell)
                          << "\n";
            }
        }
        return entry->second;
    }

    std::vector<Cell> slowest(std::size_t count) const {
        std::vector<Cell> cells;
        for (const auto& entry : times_) {
            cells.push_back(entry.first);
        }
        std::ranges::sort(cells, std::greater{}, [this](const Cell& cell) { return times_.at(cell); });
        cells.resize(std::min(count, cells.size()));
        return cells;
    }

    InteractiveGoal goal_;
    CliffGrid grid_;
    std::map<Cell, Seconds> times_;
};

void searchCliffs(Scoreboard& board, const InteractiveGoal& goal, const std::string& kind) {
    const std::map<std::string, Cluster> clusters{
        {"", Cluster::OneJob}, {"jobs", Cluster::ManyJobs}, {"imported", Cluster::Imported}};
    if (!clusters.contains(kind)) {
        throw std::invalid_argument("After the GPUs, give jobs, imported or nothing.");
    }
    const Cluster cluster = clusters.at(kind);
    std::cout << formatCount(goal.gpus, "GPU") << (kind.empty() ? "" : ", ") << kind << std::endl;
    // Larger fabrics get fewer cells, so that each search takes about as long.
    const Seconds effort{cluster == Cluster::Imported ? 10 : 40};
    CliffSearch search(goal, cluster);
    search.timeFirstEstimates(board, static_cast<std::size_t>(effort / goal.firstEstimate));
    search.timeCancelling(board);
    // Many jobs can take minutes for the few runs from which the rest is projected.
    if (cluster != Cluster::ManyJobs) {
        search.timeSettling(board, static_cast<std::size_t>(4 * effort / goal.settling));
    }
    board.report("  Peak memory: " + formatCount(peakMebibytes()) + " MiB",
                 formatCount(allowance * goal.peakMebibytes) + " MiB",
                 peakMebibytes() <= allowance * goal.peakMebibytes);
}

} // namespace
} // namespace stallscope::test

int main(int argc, char** argv) {
    using namespace stallscope::test;
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    return Scoreboard::run([&](Scoreboard& board) {
        const auto* goal = std::ranges::find(
            interactiveGoals, arguments.empty() ? 0 : std::stoi(arguments[0]), &InteractiveGoal::gpus);
        if (goal == interactiveGoals.end()) {
            throw std::invalid_argument("Give 256, 4096, 16384 or 131072 GPUs.");
        }
        searchCliffs(board, *goal, arguments.size() > 1 ? arguments[1] : "");
    });
}
