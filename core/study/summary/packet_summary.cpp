#include "core/study/summary/packet_summary.h"

#include "core/base/format.h"
#include "core/flow/link_meter.h"
#include "core/run/impairments.h"
#include "core/study/file_findings.h"
#include "core/study/summary/availability_summary.h"
#include "core/study/summary/communication_summary.h"
#include "core/study/warnings.h"
#include "core/transport/headroom.h"
#include "core/transport/thresholds.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

using JobRuns = std::span<const PacketJobRun* const>;

Estimate notBelowZero(Estimate estimate) {
    estimate.low = std::max(0.0, estimate.low);
    return estimate;
}

/// Steps of one run share its hashes, so the interval comes from the runs' means.
void summarizeSimulatedSteps(JobRuns runs, JobResult& result) {
    std::vector<WeightedSample> times;
    std::vector<WeightedSample> stalls;
    Moments means;
    double stalled = 0;
    double steps = 0;
    for (const PacketJobRun* run : runs) {
        Moments own;
        for (const PacketStep& step : run->steps) {
            const double weight = 1 / static_cast<double>(run->steps.size());
            times.push_back({step.duration, weight});
            stalls.push_back({step.losses, weight});
            own.add(step.duration);
            stalled += step.losses > 0 ? 1 : 0;
        }
        if (own.count() > 0) {
            means.add(own.mean());
        }
        // The step in which it gave up met a loss too.
        const double unfinished = run->ending == Ending::OutOfRetries ? 1 : 0;
        stalled += unfinished;
        steps += static_cast<double>(own.count()) + unfinished;
    }
    result.stepTime = Distribution(std::move(times));
    result.stallsPerStep = Distribution(std::move(stalls));
    result.meanStep = notBelowZero(means.estimateMean());
    result.stall.simulated = steps > 0 ? estimateProportion(stalled, steps) : Estimate{};
}

/// By run. A run that ends in the engine is not restarted.
std::vector<Stretches> stretchByFailures(const Experiment& experiment, std::size_t job, JobRuns runs,
                                         JobResult& result) {
    if (!result.availability) {
        std::vector<Stretches> unchanged(runs.size(), Stretches{1});
        return unchanged;
    }
    std::vector<std::optional<RunSteps>> steps;
    for (const PacketJobRun* run : runs) {
        const RunSteps own{Seconds{run->endTime / static_cast<double>(result.steps)}};
        steps.push_back(run->ending == Ending::Finished ? std::optional(own) : std::nullopt);
    }
    return simulateWholeRuns(experiment, job, steps, *result.availability);
}

void summarizeEndings(JobRuns runs, std::span<const Stretches> byRun, JobResult& result) {
    std::vector<WeightedSample> times;
    Moments mean;
    for (const PacketJobRun* run : runs) {
        const Stretches& stretches = byRun[result.timeByRun.size()];
        result.timeByRun.emplace_back();
        if (run->ending == Ending::Finished && stretches.empty()) {
            result.firstFailure = "interruptions come faster than the job makes progress";
        } else if (run->ending == Ending::Finished) {
            Moments jct;
            for (const double stretch : stretches) {
                times.push_back({run->endTime * stretch, 1 / static_cast<double>(stretches.size())});
                jct.add(times.back().value);
            }

            Moments requests;
            std::ranges::for_each(run->steps, [&](const PacketStep& step) { requests.add(step.duration); });
            result.timeByRun.back() = Seconds{result.serving ? requests.mean() : jct.mean()};
            mean.add(jct.mean());
        } else if (result.firstFailure.empty()) {
            const std::string how = run->ending == Ending::Deadlock ? "a PFC deadlock: " : "a livelock: ";
            result.firstFailure =
                (run->ending == Ending::Deadlock || run->ending == Ending::Livelock ? how : "") +
                run->failure;
        }
    }
    const auto runCount = static_cast<double>(runs.size());
    result.failedRuns = estimateProportion(runCount - static_cast<double>(mean.count()), runCount);
    if (!result.serving) {
        result.jct = Distribution(std::move(times));
        result.meanJct = notBelowZero(mean.estimateMean());
    }
}

void summarizeCommunication(const CompiledJob& job, JobRuns runs, JobResult& result) {
    std::vector<JobRun> records;
    for (const PacketJobRun* run : runs) {
        if (!run->steps.empty()) {
            JobRun& record =
                records.emplace_back(JobRun{.nodeTimes = run->nodeTimes, .transfers = run->transfers});
            record.nodeTimes.resize(job.plan.nodes.size());
            std::ranges::for_each(record.nodeTimes,
                                  [&](double& time) { time /= static_cast<double>(run->steps.size()); });
        }
    }
    std::vector<const JobRun*> pointers;
    std::ranges::transform(records, std::back_inserter(pointers),
                           [](const JobRun& record) { return &record; });
    result.transfers = summarizeTransfers(job.plan, pointers);
    if (!result.serving) {
        result.collectives = summarizeCollectives(job.plan, pointers);
    }
}

JobResult summarizePacketJob(const Experiment& experiment, std::size_t index, const JobResult& flow,
                             JobRuns runs) {
    const CompiledJob& job = experiment.jobs[index];
    JobResult result = flow;
    result.noticeablySlow = {};
    result.lostPerStep = {};
    result.timeByRun.clear();
    result.sampledSteps.clear();
    result.sampledJobs.clear();
    result.slowdownAgainstAlone = 1;
    summarizeSimulatedSteps(runs, result);
    summarizeEndings(runs, stretchByFailures(experiment, index, runs, result), result);
    summarizeCommunication(job, runs, result);
    PacketCounts& counts = result.packets.emplace();
    double load = 0;
    for (const PacketJobRun* run : runs) {
        for (const PacketCounter& counter : packetCounters) {
            counts.*counter.count += run->packets.*counter.count;
        }
        load += run->load / static_cast<double>(runs.size());
    }
    for (const PacketCounter& counter : packetCounters) {
        counts.*counter.count /= static_cast<double>(runs.size());
    }
    for (ParallelTraffic& traffic :
         result.training ? result.training->traffic : std::span<ParallelTraffic>()) {
        traffic.exposedInMean.reset();
    }
    if (result.serving) {
        result.serving->load = load;
        result.serving->failedRequests = {};
    } else if (result.meanStep.value > 0) {
        result.gpuIdleShare = std::max(0.0, 1 - job.meanComputePerGpu().count() / result.meanStep.value);
    }
    return result;
}

LinkLoads measuredLoads(const Experiment& experiment, const Result& flow, const PacketRun& run) {
    const Network network(*experiment.fabric, experiment.scenario, experiment.network.scheme(),
                          impairmentsOf(*flow.faults, experiment.scenario));
    LinkLoads loads{flow.loads->ports};
    for (PortId port = 0; port < loads.ports.size(); ++port) {
        const PortUsage& totals = run.ports[port];
        PortLoad& load = loads.ports[port];
        load.utilization =
            totals.bytes > 0
                ? static_cast<float>(std::min(1.0, totals.bytes / network.capacities()[port] / run.duration))
                : 0;
        load.paused = totals.paused;
        load.overflows = totals.overflowed;
    }
    loads.listCongestedLinks();
    return loads;
}

std::vector<std::string> packetWarnings(const Experiment& experiment, const Result& result) {
    std::vector<std::string> warnings;
    for (const JobResult& job : result.jobs) {
        if (job.failedRuns.value > 0) {
            warnings.push_back((result.jobs.size() > 1 ? job.name + ": " : "") +
                               formatProbability({job.failedRuns.value}) + " of runs fail. In one run, " +
                               job.firstFailure + ".");
        }
    }
    const Thresholds thresholds(experiment.scenario, *experiment.fabric);
    if (thresholds.pauses && !thresholds.hasCredits && !result.loads->overflowing.empty()) {
        const LinkId link = result.loads->overflowing.front();
        warnings.push_back(
            "Packets are dropped because the PFC headroom is less than the " +
            formatBytes({std::llround(thresholds.of(portOf(link, Direction::Up)).neededHeadroom)}) +
            " that can arrive over " + experiment.fabric->linkName(link) + " after XOFF.");
    }
    if (std::optional<std::string> error = findHeadroomError(experiment.scenario, *experiment.fabric)) {
        warnings.push_back(*std::move(error));
    }
    std::ranges::copy(designWarnings(*experiment.fabric, experiment.scenario.fabric),
                      std::back_inserter(warnings));
    std::ranges::copy(dormantFaultWarnings(experiment.scenario, *result.faults),
                      std::back_inserter(warnings));
    for (const CompiledJob& job : experiment.jobs) {
        std::ranges::copy(job.plan.notes, std::back_inserter(warnings));
    }
    addFileWarnings(warnings, experiment.scenario);
    return warnings;
}

} // namespace

Result summarizePacketRuns(const Experiment& experiment, const Result& flow,
                           std::span<const PacketRun> runs) {
    Result result = flow;
    result.engine = Engine::Packet;
    for (std::size_t job = 0; job < result.jobs.size(); ++job) {
        std::vector<const PacketJobRun*> own;
        std::ranges::transform(runs, std::back_inserter(own),
                               [&](const PacketRun& run) { return &run.jobs[job]; });
        result.jobs[job] = summarizePacketJob(experiment, job, flow.jobs[job], own);
    }
    FabricActivity sum;
    for (const PacketRun& run : runs) {
        sum = {sum.packetHops + run.hops, sum.pauseFrames + run.pauseFrames,
               sum.pausedTime + Seconds{run.pausedTime}};
    }
    const auto count = static_cast<double>(runs.size());
    result.activity = {sum.packetHops / count, sum.pauseFrames / count, sum.pausedTime / count};
    result.loads = std::make_shared<const LinkLoads>(measuredLoads(experiment, flow, runs.front()));
    result.hotLinks = hottestLinks(*result.loads, flow.hotLinks.size());
    result.warnings = packetWarnings(experiment, result);
    return result;
}

} // namespace stallscope
