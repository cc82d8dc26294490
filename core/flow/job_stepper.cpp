#include "core/flow/job_stepper.h"

#include <algorithm>

namespace stallscope {

void JobStepper::begin(double now, double idle, double volume) {
    volume_ = volume;
    nodes_.assign(job_->plan->nodes.size(), {});
    waits_.assign(job_->plan->passes.size(), 0);
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
        const PlanNode& node = job_->plan->nodes[index];
        if (node.after.empty()) {
            nodes_[index] = {State::Timed, 0, now + volume * (idle + quietTime(index))};
        }
    }
}

bool JobStepper::update(FluidNetwork& fluid) {
    for (std::uint32_t index = 0; index < nodes_.size(); ++index) {
        updateNode(index, fluid);
    }
    return std::ranges::all_of(nodes_, [](const Progress& node) { return node.state == State::Done; });
}

void JobStepper::updateNode(std::uint32_t index, FluidNetwork& fluid) {
    const PlanNode& node = job_->plan->nodes[index];
    Progress& progress = nodes_[index];
    const auto isDone = [&](std::uint32_t earlier) { return nodes_[earlier].state == State::Done; };
    if (progress.state == State::Waiting && std::ranges::all_of(node.after, isDone)) {
        progress = {State::Timed, 0, fluid.now() + volume_ * quietTime(index)};
    }
    if (progress.state != State::Timed || progress.time > fluid.now()) {
        return;
    }
    if (progress.stagesBegun == node.passCount || !isPlayed(index)) {
        progress.state = State::Done;
        return;
    }
    fluid.start(job_->timing->stages[job_->plan->stagesOf(node)[progress.stagesBegun]].traffic,
                {firstTag_ + index, job_->priority, job_->weight, volume_ * node.repeats});
    progress = {State::Sending, progress.stagesBegun + 1, fluid.now()};
}

void JobStepper::trafficEnded(std::uint32_t tag, double now) {
    const PlanNode& node = job_->plan->nodes[tag - firstTag_];
    Progress& progress = nodes_[tag - firstTag_];
    const std::uint32_t pass = node.firstPass + progress.stagesBegun - 1;
    const JobTiming& timing = *job_->timing;
    const double alone = node.repeats * timing.stages[job_->plan->passes[pass]].fluidTime;
    waits_[pass] = std::max(0.0, (now - progress.time) / volume_ - alone);
    // Latency and overheads, which the fluid does not carry.
    const double tail = timing.quiet.passTimes[pass] - timing.overlapWaits[pass] - alone;
    progress = {State::Timed, progress.stagesBegun, now + volume_ * std::max(0.0, tail)};
}

double JobStepper::quietTime(std::size_t node) const {
    switch (job_->plan->nodes[node].kind) {
    case NodeKind::Compute:
        return job_->timing->quiet.nodeTimes[node];
    case NodeKind::Bubble:
        return job_->timing->bubble;
    case NodeKind::Collective:
        break;
    }
    return isPlayed(node) ? 0 : job_->timing->quiet.nodeTimes[node];
}

double JobStepper::nextDue() const {
    double due = std::numeric_limits<double>::infinity();
    for (const Progress& node : nodes_) {
        due = node.state == State::Timed ? std::min(due, node.time) : due;
    }
    return due;
}

} // namespace stallscope
