#pragma once

#include "core/flow/step/step_id.h"
#include "core/scenario/scenario.h"

#include <memory>
#include <stop_token>

namespace stallscope {

enum class Activity : std::uint8_t {
    Compute,
    Communicate,
    /// For a slower rank: before a collective, or at the barrier that ends the step.
    Wait,
    /// Held by something else: a late start, a pipeline bubble, a flapping link, other jobs.
    Held,
};

/// One part of the step, with a span for each rank. A span may be empty.
struct Segment {
    /// "compute", "all-reduce", "wait for all-reduce", "barrier"
    std::string label;
    Activity activity = Activity::Compute;
    /// True for a collective that may run beside other segments.
    bool overlaps = false;
    /// By rank, in seconds from the start of the step.
    std::vector<float> begin;
    std::vector<float> end;
};

struct LossMark {
    Rank sender = 0;
    Seconds time{};
    /// How long it holds its connection.
    Seconds delay{};
};

/// A stretch of the critical path. Each begins where the one before ends.
struct PathLeg {
    /// Wait stands for recovery from loss.
    Activity activity = Activity::Compute;
    /// They differ where the path travels with the data. In a ring it may pass the last rank on its way.
    Rank from = 0;
    Rank to = 0;
    Seconds begin{};
    Seconds end{};
    /// "gpu17 computes", "gpu7 sends to gpu8 over leaf0-spine3", "gpu7 recovers from loss"
    std::string what;
    /// The cables that it waits on. Empty where it only passes through.
    std::vector<LinkId> links;
};

/// One step of one job, rank by rank.
struct StepTrace {
    StepId id;
    Seconds duration{};
    /// By rank, in this step's run.
    std::vector<GpuId> gpus;
    /// Where spans overlap, a later segment lies over an earlier one.
    std::vector<Segment> segments;
    /// How many losses the step meets, and at most a few thousand of them.
    double losses = 0;
    std::vector<LossMark> lossMarks;
    /// From 0 to `duration`.
    std::vector<PathLeg> criticalPath;
    /// What to light on the fabric: the cables and GPUs that the path waits on longest, longest first.
    std::vector<LinkId> criticalLinks;
    std::vector<GpuId> criticalGpus;
    /// Approximations in force.
    std::vector<std::string> notes;
};

/// Replays a step on the flow engine. Null when stopped. Throws InputError for a scenario that cannot run,
/// and for a job that has no such step.
std::shared_ptr<const StepTrace> traceStep(const Scenario& scenario, std::size_t job, const StepId& id,
                                           const std::stop_token& stop = {});

} // namespace stallscope
