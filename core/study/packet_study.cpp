#include "core/study/packet_study.h"

#include "core/base/cancellation.h"
#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/packet/packet_cost.h"
#include "core/packet/packet_engine.h"
#include "core/study/in_parallel.h"
#include "core/study/run_budget.h"
#include "core/study/study.h"
#include "core/study/summary/packet_summary.h"

#include <atomic>
#include <future>

namespace stallscope {
namespace {

constexpr std::chrono::milliseconds progressInterval{100};

struct RunDropped : std::exception {};

std::vector<PacketRun> simulatePacketRuns(const Experiment& experiment, const PacketCost& cost,
                                          const PacketOptions& options, Recording* recording,
                                          const std::stop_token& stop) {
    const PacketEngine engine(experiment, stop);
    std::vector<PacketRun> runs(experiment.scenario.runs);
    RunBudget budget(runs.size(), options.budget, options.firstRunBudget);
    std::atomic<double> done = 0;
    double doneInFirst = 0;
    const auto simulate = [&](std::size_t run, const std::stop_token& halt) {
        const auto noteProgress = [&](double more) {
            done += more;
            if (run == 0) {
                doneInFirst += more;
            }
        };
        const auto noteCost = [&](Seconds spent) {
            if (!budget.allows(run, cost.setupTime() + spent)) {
                throw RunDropped();
            }
        };
        try {
            noteCost({});
            runs[run] = engine.simulate(static_cast<int>(run),
                                        {noteProgress, run == 0 ? recording : nullptr, noteCost}, halt);
            budget.finish(run);
        } catch (const RunDropped&) {
            // The budget has noted it.
        }
    };
    // This thread stays free to report the progress.
    std::future<bool> finishes = std::async(
        std::launch::async, [&] { return runInParallel(runs.size(), options.threads, stop, simulate); });

    const PacketCost::Work inRun = cost.workOfRun(experiment.scenario);
    const double total = std::max(1.0, (inRun.packets + inRun.messages) * experiment.scenario.runs);
    while (finishes.wait_for(progressInterval) != std::future_status::ready) {
        if (options.onProgress) {
            options.onProgress(std::min(1.0, done / total));
        }
    }
    if (!finishes.get()) {
        throw Cancelled();
    }
    if (budget.runsThatFit() == 0) {
        throw OverBudget(budget.spentOnFirst(), cost.cpuTime(experiment.scenario) * doneInFirst / total);
    }
    runs.resize(budget.runsThatFit());
    return runs;
}

} // namespace

OverBudget::OverBudget(Seconds spentOnRun, Seconds estimateForThat)
    : std::runtime_error("the packet engine used up its time before it finished one run"), spent(spentOnRun),
      estimate(estimateForThat) {}

std::optional<BothResults> simulateOnBothEngines(const Scenario& scenario, const PacketOptions& options,
                                                 const std::stop_token& stop) {
    try {
        Experiment experiment(scenario, options.fabric, stop);
        const PacketCost cost(experiment);
        if (const std::string problem = cost.overLimit(scenario); !problem.empty()) {
            throw InputError("packet engine", problem);
        }
        const auto simulateFlows = [&] {
            std::shared_ptr<const Result> result =
                runStudy(experiment.scenario,
                         {.threads = options.threads, .fabric = experiment.fabric, .diagnoses = false}, stop);
            throwIfStopped(stop);
            return result;
        };
        std::shared_ptr<const Result> flow = simulateFlows();
        const std::shared_ptr<Recording> recording =
            options.records ? std::make_shared<Recording>() : nullptr;
        const std::vector<PacketRun> runs =
            simulatePacketRuns(experiment, cost, options, recording.get(), stop);
        if (std::ssize(runs) < scenario.runs) {
            experiment.scenario.runs = static_cast<int>(runs.size());
            flow = simulateFlows();
        }
        Result packet = summarizePacketRuns(experiment, *flow, runs);
        packet.recording = recording;
        return BothResults{std::move(flow), std::make_shared<const Result>(std::move(packet))};
    } catch (const Cancelled&) {
        return std::nullopt;
    }
}

std::shared_ptr<const Result> simulateWholeOnPackets(const Scenario& scenario, const PacketOptions& options,
                                                     const std::stop_token& stop) {
    const std::string overTheLimit =
        "over the limit of " + formatDuration(options.budget) + " set by --max-seconds";
    int runs = 0;
    try {
        const PacketCost cost{Experiment(scenario, stop)};
        if (cost.overLimit(scenario).empty() && cost.cpuTime(scenario) > options.budget) {
            throw InputError("packet engine", "it would take about " +
                                                  formatDuration(cost.cpuTime(scenario)) + " of CPU time, " +
                                                  overTheLimit);
        }
        const std::optional<BothResults> both = simulateOnBothEngines(scenario, options, stop);
        if (!both || both->packet->runs == scenario.runs) {
            return both ? both->packet : nullptr;
        }
        runs = both->packet->runs;
    } catch (const Cancelled&) {
        return nullptr;
    } catch (const OverBudget&) {
        // No run has finished.
    }
    throw InputError("packet engine", "it stopped after " + formatCount(runs) + " of " +
                                          formatCount(scenario.runs, "run") +
                                          ", because resent packets took its CPU time " + overTheLimit);
}

} // namespace stallscope
