#include "core/study/packet_study.h"

#include "core/base/cancellation.h"
#include "core/base/input_error.h"
#include "core/packet/packet_cost.h"
#include "core/packet/packet_engine.h"
#include "core/study/in_parallel.h"
#include "core/study/study.h"
#include "core/study/summary/packet_summary.h"

#include <atomic>
#include <future>

namespace stallscope {
namespace {

constexpr std::chrono::milliseconds progressInterval{100};

std::vector<PacketRun> simulatePacketRuns(const Experiment& experiment, const PacketCost& cost,
                                          const PacketOptions& options, Recording* recording,
                                          const std::stop_token& stop) {
    const PacketEngine engine(experiment, stop);
    std::vector<PacketRun> runs(experiment.scenario.runs);
    std::atomic<double> done = 0;
    const auto simulate = [&](std::size_t run, const std::stop_token& halt) {
        runs[run] =
            engine.simulate(static_cast<int>(run),
                            {[&](double more) { done += more; }, run == 0 ? recording : nullptr}, halt);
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
    return runs;
}

} // namespace

std::optional<BothResults> simulateOnBothEngines(const Scenario& scenario, const PacketOptions& options,
                                                 const std::stop_token& stop) {
    try {
        const Experiment experiment =
            options.fabric ? Experiment(scenario, options.fabric, stop) : Experiment(scenario, stop);
        const PacketCost cost(experiment);
        if (const std::string problem = cost.overLimit(scenario); !problem.empty()) {
            throw InputError("packet engine", problem);
        }
        std::shared_ptr<const Result> flow = runStudy(
            scenario, {.threads = options.threads, .fabric = experiment.fabric, .diagnoses = false}, stop);
        throwIfStopped(stop);
        const std::shared_ptr<Recording> recording =
            options.records ? std::make_shared<Recording>() : nullptr;
        Result packet = summarizePacketRuns(
            experiment, *flow, simulatePacketRuns(experiment, cost, options, recording.get(), stop));
        packet.recording = recording;
        return BothResults{std::move(flow), std::make_shared<const Result>(std::move(packet))};
    } catch (const Cancelled&) {
        return std::nullopt;
    }
}

} // namespace stallscope
