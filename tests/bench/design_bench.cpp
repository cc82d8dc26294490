// Times the design search at 16,384 GPUs, and how soon it stops.

#include "core/design/design_search.h"
#include "core/design/design_trials.h"
#include "tests/bench/timing.h"
#include "tests/support/scenarios.h"

#include <thread>

namespace stallscope::test {
namespace {

constexpr int threads = 2;

Scenario clusterFor(const std::string& preset) {
    return with(withPreset({}, findPreset(preset)),
                {"fabric.gpus=16384; fabric.gpu_type=gb200; loss.per=bit; loss.rate=1e-12"});
}

/// No bound skips any of them. They are spread evenly over the whole space.
void benchCandidates(Scoreboard& board, const std::string& preset) {
    constexpr std::size_t count = 200;
    constexpr int runs = 4;
    const Scenario start = clusterFor(preset);
    const Timing timing = timeOnce([&] {
        const std::vector<Design> designs = listDesigns(start, allDesignVariables());
        std::vector<std::size_t> picked;
        for (std::size_t pick = 0; pick < count; ++pick) {
            picked.push_back(pick * designs.size() / count);
        }
        DesignTrials(workloadsOn(start, {}), designs, {runs, threads}).simulate(picked);
    });
    board.reportTime("200 designs simulated in full, " + preset, timing.wall, Seconds{30});
}

void benchSearch(Scoreboard& board, const std::string& preset) {
    DesignSearch search;
    Seconds untilAnswer{};
    const auto began = std::chrono::steady_clock::now();
    const auto note = [&](const DesignSearch& soFar) {
        untilAnswer = soFar.checks.empty() ? std::chrono::steady_clock::now() - began : untilAnswer;
    };
    const Timing timing = timeOnce([&] {
        search =
            searchDesigns(clusterFor(preset), {}, {.threads = threads, .onProgress = note}).value_or(search);
    });
    const auto candidates = static_cast<double>(search.candidates);
    std::cout << "Search of " << formatCount(candidates) << " designs, " << preset << ": "
              << search.designs.size() << " simulated in " << formatDuration(untilAnswer) << ", and "
              << formatDuration(timing.wall) << " with the sensitivity checks\n";
    board.reportTime("  for each 200 of them", timing.wall * 200 / candidates, Seconds{30});
}

void benchStopping(Scoreboard& board) {
    Seconds longest{};
    for (const int after : {300, 1100, 2300, 4100}) {
        std::jthread search([](const std::stop_token& stop) {
            searchDesigns(clusterFor("deepseek-v3"), {}, {.threads = threads}, stop);
        });
        std::this_thread::sleep_for(std::chrono::milliseconds(after));
        longest = std::max(longest, timeOnce([&] { search = {}; }).wall);
    }
    board.reportTime("The longest wait for a search to stop", longest, Milliseconds{250});
}

} // namespace
} // namespace stallscope::test

int main() {
    using namespace stallscope::test;
    return Scoreboard::run([](Scoreboard& board) {
        for (const char* preset : {"deepseek-v3", "llama3-405b", "all-to-all"}) {
            benchCandidates(board, preset);
            benchSearch(board, preset);
        }
        benchStopping(board);
    });
}
