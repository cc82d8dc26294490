#include "core/trace/step_trace.h"

#include "core/base/cancellation.h"
#include "core/base/input_error.h"
#include "core/scenario/jobs.h"
#include "core/trace/critical_path.h"

#include <cmath>

namespace stallscope {
namespace {

constexpr double maxMarks = 3000;

Segment segmentOf(std::string label, Activity activity, std::span<const double> begin,
                  std::span<const double> end) {
    const auto narrowed = [](std::span<const double> times) {
        std::vector<float> floats;
        std::ranges::transform(times, std::back_inserter(floats),
                               [](double time) { return static_cast<float>(time); });
        return floats;
    };
    return {std::move(label), activity, false, narrowed(begin), narrowed(end)};
}

/// By rank, when the last of those whose data it needs has arrived at a collective.
std::vector<double> peersReady(const JobPlan& plan, const PlanNode& node, const StepLog::Span& span) {
    std::vector<double> ready = span.begin;
    for (const std::uint32_t index : plan.phasesOf(node)) {
        const Phase& phase = plan.phases[index];
        const std::vector<double> before = ready;
        if (phase.shape == PhaseShape::Exchange) {
            for (const Connection& connection : phase.connections) {
                ready[connection.to] = std::max(ready[connection.to], before[connection.from]);
            }
            continue;
        }
        for (const Group& group : phase.groups) {
            const double latest =
                before[std::ranges::max(group.ranks, {}, [&](Rank rank) { return before[rank]; })];
            std::ranges::for_each(group.ranks, [&](Rank rank) { ready[rank] = latest; });
        }
    }
    std::ranges::transform(ready, span.end, ready.begin(),
                           [](double time, double end) { return std::min(time, end); });
    return ready;
}

bool runsBesideAnother(const StepLog& log, const StepLog::Span& span) {
    return std::ranges::any_of(log.nodes, [&](const StepLog::Span& other) {
        return &other != &span &&
               std::max(span.begin[0], other.begin[0]) < std::min(span.end[0], other.end[0]);
    });
}

std::vector<Segment> segmentsOf(const JobPlan& plan, const ReplayedStep& step) {
    std::vector<Segment> segments;
    std::vector<double> done(plan.ranks);
    segments.push_back(segmentOf("late start", Activity::Held, done, step.log.nodes.front().begin));
    for (std::size_t index = 0; index < plan.nodes.size(); ++index) {
        const PlanNode& node = plan.nodes[index];
        const StepLog::Span& span = step.log.nodes[index];
        std::ranges::transform(done, span.end, done.begin(),
                               [](double time, double end) { return std::max(time, end); });
        if (node.kind != NodeKind::Collective) {
            segments.push_back(segmentOf(node.label,
                                         node.kind == NodeKind::Compute ? Activity::Compute : Activity::Held,
                                         span.begin, span.end));
            continue;
        }
        const std::vector<double> ready = peersReady(plan, node, span);
        for (Segment segment : {segmentOf("wait for " + node.label, Activity::Wait, span.begin, ready),
                                segmentOf(node.label, Activity::Communicate, ready, span.end)}) {
            segment.overlaps = runsBesideAnother(step.log, span);
            segments.push_back(std::move(segment));
        }
    }
    // The engine knows what these cost the step, and not when, so they come last.
    for (const auto& [time, label] :
         {std::pair(step.log.flapDelay, "link flap"), std::pair(step.sharingWait, "other jobs")}) {
        const std::vector<double> before = done;
        for (double& clock : done) {
            clock += std::max(0.0, time);
        }
        segments.push_back(segmentOf(label, Activity::Held, before, done));
    }
    const std::vector<double> barrier(plan.ranks, std::max(step.duration, std::ranges::max(done)));
    segments.push_back(segmentOf("barrier", Activity::Wait, done, barrier));
    std::erase_if(segments, [](const Segment& segment) { return segment.begin == segment.end; });
    std::stable_partition(segments.begin(), segments.end(),
                          [](const Segment& segment) { return segment.overlaps; });
    return segments;
}

/// A mark lies as far through its phase as its message is through the connection's. Gives false for a sample.
bool markLosses(const ReplayedRun& run, const PlanNode& node, const StepLog& log, double most,
                std::vector<LossMark>& marks) {
    bool isComplete = true;
    for (std::uint32_t execution = node.firstPhase; execution < node.firstPhase + node.phaseCount;
         ++execution) {
        const Phase& phase = run.plan().phases[run.plan().phaseOrder[execution]];
        const StepLog::Span& span = log.executions[execution];
        const std::vector<double> ready =
            peersReady(run.plan(), {.firstPhase = execution, .phaseCount = 1}, span);
        for (const PhaseLosses& losses : run.lossesIn(execution, most)) {
            isComplete = isComplete && losses.scale == 1;
            for (const StallEvent& event : losses.events) {
                const Rank sender = run.endsOf(execution, event).first;
                const double messages =
                    phase.shape == PhaseShape::AllToAll ? 1 : channelOf(phase, event.connection).messages;
                const double repeat = (run.key() / marks.size()).below(node.repeats);
                const double through =
                    (repeat + (std::fmod(event.message, messages) + event.progress) / messages) /
                    node.repeats;
                const double room = std::max(0.0, span.end[sender] - ready[sender] - event.delay);
                marks.push_back({sender, Seconds{ready[sender] + through * room}, Seconds{event.delay}});
            }
        }
    }
    return isComplete;
}

bool extrapolatesRing(const ReplayedRun& run) {
    for (std::size_t index = 0; index < run.plan().phases.size(); ++index) {
        const Phase& phase = run.plan().phases[index];
        if (phase.shape == PhaseShape::Ring && !phase.groups.empty() &&
            chooseRingMethod(phase, run.timing().rates.phases[index], true) == RingMethod::Extrapolated) {
            return true;
        }
    }
    return false;
}

StepTrace traceOf(ReplayedRun& run, const StepId& id, const std::stop_token& stop) {
    const JobPlan& plan = run.plan();
    const ReplayedStep& step = run.replay(id);
    StepTrace trace{.id = id,
                    .duration = Seconds{step.duration},
                    .gpus = run.timing().rates.gpus,
                    .segments = segmentsOf(plan, step),
                    .losses = step.losses};
    trace.gpus.resize(plan.ranks);
    bool marksAll = true;
    const double marksInPhase =
        maxMarks / static_cast<double>(std::max<std::size_t>(1, plan.phaseOrder.size()));
    for (const PlanNode& node : plan.nodes) {
        marksAll = markLosses(run, node, step.log, marksInPhase, trace.lossMarks) && marksAll;
    }
    findCriticalPath(run, step, trace, stop);
    if (!marksAll) {
        trace.notes.emplace_back("Only a sample of the losses is marked.");
    }
    if (step.losses > 0 && extrapolatesRing(run)) {
        trace.notes.emplace_back(
            "The ring's time is extrapolated, so its losses are a separate draw at the same rate.");
    }
    if (std::ranges::any_of(plan.nodes, [](const PlanNode& node) { return node.repeats > 1; })) {
        trace.notes.emplace_back("A collective that repeats, as in each layer, is drawn as one block.");
    }
    if (step.log.flapDelay > 0 || step.sharingWait > 0) {
        trace.notes.emplace_back("What flaps and other jobs add is drawn at the end of the step.");
    }
    return trace;
}

} // namespace

std::shared_ptr<const StepTrace> traceStep(const Scenario& scenario, std::size_t job, const StepId& id,
                                           const std::stop_token& stop) {
    try {
        const Experiment experiment(scenario, stop);
        if (job >= experiment.jobs.size()) {
            throw InputError("timeline", "the scenario has no job " + std::to_string(job));
        }
        ReplayedRun run(experiment, job, id.run, stop);
        const bool canHappen = id.stratum.value_or(0) == 0 ||
                               (*id.stratum < strata && run.timing().hazards.at(*id.stratum - 1) > 0);
        if (!run.hasSteps() || !canHappen) {
            throw InputError(jobName(scenario, job), experiment.serves(job)
                                                         ? "inference has requests, and no steps to draw"
                                                         : "no such step finishes in that run");
        }
        return std::make_shared<const StepTrace>(traceOf(run, id, stop));
    } catch (const Cancelled&) {
        return nullptr;
    }
}

} // namespace stallscope
