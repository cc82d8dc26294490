#include "core/study/scale_down.h"

#include "core/base/format.h"
#include "core/base/text.h"
#include "core/packet/packet_cost.h"
#include "core/scenario/editing.h"
#include "core/scenario/jobs.h"

#include <algorithm>
#include <array>
#include <utility>

namespace stallscope {
namespace {

/// How far one round of cuts goes. Each round starts only when the one before is not enough.
struct Floor {
    int runs = 1;
    /// Of the shortest job, and of the longest.
    std::int64_t steps = 1;
    std::int64_t longestSteps = 1;
    /// In the mean message on the fabric.
    double packets = std::numeric_limits<double>::infinity();
    int gpus = maxGpus;
};
constexpr std::array floors{Floor{32, 8, 256},   Floor{4, 2, 64},         Floor{4, 1, 32},
                            Floor{2, 1, 32, 16}, Floor{2, 1, 4, 16, 128}, Floor{1, 1, 1, 1, 2}};

template <typename Count>
bool halve(Count& count, Count least) {
    return std::exchange(count, std::min(count, std::max(least, (count + 1) / 2))) > least;
}

/// All jobs alike, so that they overlap as before. Past the shortest job's floor, that overlap changes.
bool halveSteps(Scenario& scenario, const Floor& floor) {
    const std::int64_t shortest = std::ranges::min(scenario.jobs, {}, &JobSpec::steps).steps;
    const std::int64_t longest = std::ranges::max(scenario.jobs, {}, &JobSpec::steps).steps;
    if (shortest <= floor.steps && longest <= floor.longestSteps) {
        return false;
    }
    for (JobSpec& job : scenario.jobs) {
        halve<std::int64_t>(job.steps, 1);
    }
    return true;
}

bool shrinkModel(ModelSpec& model) {
    constexpr int narrowest = 256;
    if (halve(model.layers, model.pipelineParallel * model.pipelineChunks) ||
        halve(model.microbatches, model.pipelineParallel)) {
        return true;
    }
    bool hasShrunk = false;
    for (int* size : {&model.sequence, &model.hidden, &model.ffn, &model.vocabulary}) {
        hasShrunk = halve(*size, narrowest) || hasShrunk;
    }
    return hasShrunk;
}

/// Compute shrinks with the messages, so that a job sends for the same share of its time.
bool halveSizes(Scenario& scenario) {
    constexpr std::int64_t smallest = 4096;
    bool hasShrunk = false;
    for (JobSpec& job : scenario.jobs) {
        bool own = job.workload == Workload::Model && shrinkModel(job.model);
        if (job.workload == Workload::Inference) {
            own = halve(job.inference.transfer.count, smallest);
        }
        for (CollectiveSpec& collective :
             std::span(job.collectives)
                 .first(job.workload == Workload::Collectives ? job.collectives.size() : 0)) {
            own = halve(collective.size.count, smallest) || own;
        }
        job.compute /= own && job.workload != Workload::Model ? 2 : 1;
        hasShrunk = hasShrunk || own;
    }
    return hasShrunk;
}

/// A custom fabric stays whole, and its jobs use less of it.
bool halveJobs(Scenario& scenario, int least) {
    const std::vector<int> sizes = jobSizes(scenario);
    bool hasShrunk = false;
    for (std::size_t job = 0; job < sizes.size(); ++job) {
        JobSpec& spec = scenario.jobs[job];
        fitJob(spec, scenario.fabric);
        int gpus = sizes[job];
        hasShrunk = halve(gpus, least) || hasShrunk;
        const int node = scenario.fabric.gpusInNode();
        spec.gpus = gpus < sizes[job] && gpus > node ? gpus - gpus % node : gpus;
        spec.gpuIds.resize(spec.gpuIds.empty() ? 0 : *spec.gpus);
    }
    return hasShrunk;
}

bool halveGpus(Scenario& scenario, int least) {
    if (scenario.fabric.custom) {
        return halveJobs(scenario, least);
    }
    int gpus = scenario.fabric.gpus;
    if (!halve(gpus, least)) {
        return false;
    }
    const int node = scenario.fabric.gpusInDomain();
    scenario = withSetting(scenario, findSetting("fabric.gpus"),
                           static_cast<double>(gpus > node ? gpus - gpus % node : gpus));
    return true;
}

void addSizeChanges(const JobSpec& before, const JobSpec& after, const std::string& whose,
                    std::vector<std::string>& changes) {
    const auto add = [&](const std::string& now, const std::string& was, const std::string& what) {
        if (now != was) {
            changes.push_back(now + " " + what + whose + " instead of " + was);
        }
    };
    const bool serves = before.workload == Workload::Inference;
    add(formatCount(static_cast<double>(after.steps)), formatCount(static_cast<double>(before.steps)),
        std::string(serves ? "request" : "step") + (after.steps == 1 ? "" : "s"));
    for (std::size_t at = 0; at < before.collectives.size(); ++at) {
        add(formatBytes(after.collectives[at].size), formatBytes(before.collectives[at].size),
            "of " + std::string(choiceOf("jobs.0.collectives.0.kind", before.collectives[at].kind).name));
    }
    add(formatBytes(after.inference.transfer), formatBytes(before.inference.transfer), "of transfer");
    add(formatDuration(after.compute), formatDuration(before.compute), "of compute");
    using Size = std::pair<int ModelSpec::*, const char*>;
    for (const auto& [size, name] :
         {Size{&ModelSpec::layers, "layers"}, Size{&ModelSpec::microbatches, "microbatches"},
          Size{&ModelSpec::sequence, "tokens per sequence"}, Size{&ModelSpec::hidden, "hidden units"},
          Size{&ModelSpec::ffn, "FFN units"}, Size{&ModelSpec::vocabulary, "vocabulary entries"}}) {
        add(formatCount(after.model.*size), formatCount(before.model.*size), name);
    }
}

std::vector<std::string> changesBetween(const Scenario& before, const Scenario& after) {
    std::vector<std::string> changes;
    if (after.fabric.gpus != before.fabric.gpus) {
        changes.push_back(formatCount(after.fabric.gpus, "GPU") + " instead of " +
                          formatCount(before.fabric.gpus));
    }
    if (after.runs != before.runs) {
        changes.push_back(formatCount(after.runs, "run") + " instead of " + formatCount(before.runs));
    }
    for (std::size_t job = 0; job < before.jobs.size(); ++job) {
        const std::string whose = before.jobs.size() > 1 ? " for " + jobName(before, job) : "";
        if (const int gpus = jobSizes(after)[job]; after.fabric.custom && gpus != jobSizes(before)[job]) {
            changes.push_back(formatCount(gpus, "GPU") + whose + " instead of " +
                              formatCount(jobSizes(before)[job]));
        }
        addSizeChanges(before.jobs[job], after.jobs[job], whose, changes);
    }
    return changes;
}

} // namespace

std::string ScaleDown::statement() const {
    return changes.empty() ? ""
                           : "The full scenario would take about " + formatDuration(fullCost) +
                                 " of CPU time, so both engines simulate " + join(changes, ", ") + ".";
}

ScaleDown scaleDownForPackets(const Scenario& scenario, Seconds budget, const std::stop_token& stop) {
    PacketCost cost{Experiment(scenario, stop)};
    ScaleDown scaleDown{
        .scenario = scenario, .fullCost = cost.cpuTime(scenario), .overLimit = cost.overLimit(scenario)};
    Scenario& cut = scaleDown.scenario;
    const auto fits = [&] { return cost.cpuTime(cut) <= budget && cost.overLimit(cut).empty(); };
    for (const Floor& floor : floors) {
        while (!fits()) {
            if (halveSteps(cut, floor) || halve(cut.runs, floor.runs)) {
                continue;
            }
            const PacketCost::Work work = cost.workOfRun(cut);
            const bool hasLargeMessages = work.packets >= 2 * floor.packets * work.fabricMessages;
            if (!(hasLargeMessages && halveSizes(cut)) && !halveGpus(cut, floor.gpus)) {
                break;
            }
            cost = PacketCost(Experiment(cut, stop));
        }
    }
    scaleDown.cost = cost.cpuTime(cut);
    scaleDown.changes = changesBetween(scenario, cut);
    return scaleDown;
}

} // namespace stallscope
