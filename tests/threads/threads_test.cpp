// Everything that starts threads, once to its end and once cut short. scripts/sanitize runs it under TSan.

#include "core/design/design_search.h"
#include "core/design/shortlist_trial.h"
#include "core/formats/result_json.h"
#include "core/review/loss_budget.h"
#include "core/review/remedies.h"
#include "core/review/sweep.h"
#include "tests/support/scenarios.h"
#include "ui/state/background_worker.h"

#include <iostream>
#include <latch>

namespace stallscope::test {
namespace {

constexpr int manyThreads = 4;

void require(bool holds, const std::string& what) {
    if (!holds) {
        throw std::runtime_error("not so: " + what);
    }
}

Scenario smallWith(const std::string& settings) {
    return defaultsWith(
        {"runs=12; fabric.gpus=32; fabric.nics_per_leaf=8; jobs.0.steps=20; jobs.0.collectives.0.bytes=1 MiB",
         settings});
}

void studiesDoNotDependOnThreads() {
    for (const std::string settings :
         {"loss.rate=1%",
          "jobs.0.collectives.0.kind=all-to-all; routing.scheme=spray; faults.0.kind=link-down",
          "jobs.0.placement=random; jobs.1.workload=inference; faults.0.kind=flapping-optic",
          "jobs.0.workload=model; jobs.0.model.layers=2; jobs.0.model.tensor_parallel=2; "
          "fabric.topology=fat-tree"}) {
        const Scenario scenario = smallWith(settings);
        require(resultToJson(*runStudy(scenario, {.threads = 1})) ==
                    resultToJson(*runStudy(scenario, {.threads = manyThreads})),
                "one result for " + settings);
    }
    const Scenario scenario = smallWith("runs=4; jobs.0.steps=1");
    require(resultToJson(*bothOf(scenario, {.threads = 1}).packet) ==
                resultToJson(*bothOf(scenario, {.threads = manyThreads, .records = true}).packet),
            "one result from the packet engine");
}

void reviewsEnd() {
    const Scenario scenario = smallWith("faults.0.kind=slow-gpu");
    require(!tryRemedies(scenario, 0, {.runs = 4, .threads = manyThreads}).value().outcomes.empty(),
            "there are remedies");
    require(findLossBudget(scenario, 0, {}, {.runs = 2, .threads = manyThreads}).value().pending == 0,
            "the budget is found");
    Shortlist shortlist{.requirements = {10, 0, {workloadOfPreset("shift", {})}, {DesignVariable::Stack}}};
    shortlist.add(scenario, "");
    require(searchDesigns(scenario, shortlist.requirements, {.runs = 2, .threads = manyThreads})
                .value()
                .isComplete(),
            "the design search ends");
    const auto readAll = [](const ShortlistTrial& trial) {
        require(ShortlistTrial(trial).done > 0, "there is progress");
    };
    require(tryShortlist(shortlist, {2, manyThreads, nullptr, readAll}).value().pending == 0,
            "the shortlist has its figures");
}

void sweepsEndOrStop() {
    SweepPlan plan{.scenario = smallWith(""), .runs = 2};
    plan.axes.push_back(readSweepAxis(findSetting("loss.rate"), "", plan.scenario));
    std::size_t simulated = 0;
    simulateSweep(
        plan, Sweep(plan).pending(), [&](std::size_t /*index*/, const SweepPoint& /*point*/) { ++simulated; },
        manyThreads);
    require(simulated == plan.size(), "each point comes once");
    std::stop_source stop;
    const auto stopNow = [&](std::size_t /*index*/, const SweepPoint& /*point*/) { stop.request_stop(); };
    require(!simulateSweep(plan, Sweep(plan).pending(), stopNow, manyThreads, stop.get_token()),
            "a sweep stops");
}

void studiesStop() {
    const Scenario endless = smallWith("runs=200000");
    std::stop_source flows;
    require(!runStudy(endless,
                      {.threads = manyThreads,
                       .onEstimate = [&](const auto& /*estimate*/) { flows.request_stop(); }},
                      flows.get_token()),
            "a study stops");
    std::stop_source packets;
    require(!simulateOnBothEngines(
                smallWith("runs=50; jobs.0.collectives.0.bytes=64 MiB"),
                {.threads = manyThreads, .onProgress = [&](double /*share*/) { packets.request_stop(); }},
                packets.get_token()),
            "the packet engine stops");
}

/// As a slider does it.
void theNewestTaskIsRun() {
    const Scenario endless = smallWith("runs=200000");
    std::latch lastRan(1);
    ui::BackgroundWorker worker;
    for (int move = 0; move < 20; ++move) {
        worker.replace(
            [&](const std::stop_token& stop) { runStudy(endless, {.threads = manyThreads}, stop); });
        std::this_thread::sleep_for(std::chrono::milliseconds(move));
    }
    worker.replace([&](const std::stop_token& /*stop*/) { lastRan.count_down(); });
    lastRan.wait();
}

} // namespace
} // namespace stallscope::test

int main() {
    using namespace stallscope::test;
    try {
        studiesDoNotDependOnThreads();
        reviewsEnd();
        sweepsEndOrStop();
        studiesStop();
        theNewestTaskIsRun();
        return 0;
    } catch (const std::exception& error) {
        std::cerr << error.what() << "\n";
        return 1;
    }
}
