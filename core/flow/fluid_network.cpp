#include "core/flow/fluid_network.h"

#include "core/base/cancellation.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

/// Flows whose ends lie within this share of their age make one event. It bounds the number of solves.
constexpr double batchWindow = 0.04;
/// A rising ceiling is played in steps of this share.
constexpr double ceilingStep = 0.25;
/// DCQCN's target rate over the mean rate that it keeps up under marks.
constexpr double targetOverRate = 1.1;

} // namespace

void FluidNetwork::reset(std::span<const double> capacities, Congestion* congestion) {
    congestion_ = congestion;
    capacities_ = capacities;
    now_ = 0;
    senders_.clear();
    endedTags_.clear();
    ceilings_.clear();
    hasLimits_ = false;
    demands_.clear();
    progress_.clear();
    rates_.clear();
}

void FluidNetwork::start(const Traffic& traffic, const Admission& admission) {
    auto idle = std::ranges::find(senders_, 0, &Sender::flowsLeft);
    if (idle == senders_.end()) {
        idle = senders_.emplace(idle);
    }
    *idle = {admission, &traffic, now_, traffic.flows.size()};
    lastStart_ = now_;
    const auto sender = static_cast<std::uint32_t>(idle - senders_.begin());
    for (std::uint32_t index = 0; index < traffic.flows.size(); ++index) {
        const Flow& flow = traffic.flows[index];
        demands_.push_back(
            {traffic.sharesOf(flow), flow.weight * admission.weight, flow.maxRate, admission.priority});
        progress_.push_back({sender, index, flow.bytes * admission.volume});
        if (const auto known = ceilings_.find({&traffic, index}); known != ceilings_.end()) {
            progress_.back().ceiling = known->second;
        }
    }
    rates_.clear();
}

std::optional<std::uint32_t> FluidNetwork::advance(double until) {
    while (endedTags_.empty() && now_ < until) {
        if (demands_.empty()) {
            now_ = until;
            break;
        }
        throwIfStopped(stop_);
        if (rates_.empty() || now_ >= ratesExpire_) {
            solve();
        }
        moveTo(nextEvent(std::min(until, ratesExpire_)));
    }
    if (endedTags_.empty()) {
        return std::nullopt;
    }
    const std::uint32_t tag = endedTags_.back();
    endedTags_.pop_back();
    return tag;
}

void FluidNetwork::solve() {
    do {
        solveUnderLimits();
        wireRates_ = {};
    } while (mayCongest() && applyQueues());
    for (std::size_t at = 0; at < progress_.size(); ++at) {
        Progress& progress = progress_[at];
        progress.heldUntil = std::max(0.0, progress.heldUntil);
        progress.isMarked = progress.isMarked && !wireRates_.empty();
        const Flow& flow = senders_[progress.sender].traffic->flows[progress.flow];
        if (progress.heldUntil > now_) {
            ratesExpire_ = std::min(ratesExpire_, progress.heldUntil);
        } else if (demands_[at].maxRate < flow.maxRate && rates_[at] >= demands_[at].maxRate * (1 - 1e-6)) {
            progress.isMarked = false;
            ratesExpire_ = std::min(ratesExpire_, now_ + ceilingStep * rates_[at] /
                                                             (congestion_->rules().recovery * flow.weight));
        }
    }
}

void FluidNetwork::solveUnderLimits() {
    for (std::size_t at = 0; hasLimits_ && at < progress_.size(); ++at) {
        const Progress& progress = progress_[at];
        const Flow& flow = senders_[progress.sender].traffic->flows[progress.flow];
        const double regained = congestion_->rules().recovery * flow.weight * (now_ - progress.ceiling.time);
        demands_[at].maxRate =
            progress.heldUntil > now_
                ? 0
                : std::min(flow.maxRate, (progress.ceiling.rate + regained) * (1 + ceilingStep / 2));
    }
    const std::span<const double> fair = solver_.solve(capacities_, demands_);
    rates_.assign(fair.begin(), fair.end());
    ratesExpire_ = std::numeric_limits<double>::infinity();
}

/// True when it holds new flows back, so that the rates have to be solved again.
bool FluidNetwork::applyQueues() {
    sources_.clear();
    for (const Progress& progress : progress_) {
        const Sender& sender = senders_[progress.sender];
        const double volume = sender.admission.volume;
        const double message = sender.traffic->flows[progress.flow].messageBytes;
        sources_.push_back({message,
                            std::min(message, progress.bytesLeft / volume),
                            progress.bytesSent / volume,
                            volume,
                            sender.traffic->isSummed,
                            {sender.admission.priority, sender.admission.weight},
                            progress.sender,
                            sender.traffic->flows[progress.flow].weight});
    }
    const std::optional<Congestion::Outcome> found = congestion_->apply(demands_, sources_, rates_, solver_);
    if (!found) {
        return false;
    }
    const Congestion::Outcome& outcome = *found;
    rates_.assign(outcome.rates.begin(), outcome.rates.end());
    wireRates_ = outcome.wireRates;
    // The floor bounds the number of solves.
    ratesExpire_ = now_ + std::max(outcome.holdsFor, (now_ - lastStart_) / 4);
    bool holdsAny = false;
    for (std::size_t at = 0; at < progress_.size(); ++at) {
        Progress& progress = progress_[at];
        progress.isMarked = outcome.passages[at].isMarked;
        if (const double wait = outcome.passages[at].wait;
            progress.heldUntil < 0 && wait > 0 && !sources_[at].isSummed) {
            // Waits are rounded to a few lengths, so that flows are let go together.
            progress.heldUntil = now_ + sources_[at].volume * std::exp2(std::round(2 * std::log2(wait)) / 2);
            holdsAny = hasLimits_ = true;
        }
    }
    return holdsAny;
}

bool FluidNetwork::mayCongest() const {
    double fanIn = 0;
    double messageBytes = 0;
    int active = 0;
    for (const Sender& sender : senders_) {
        if (sender.flowsLeft > 0) {
            fanIn += sender.traffic->fanIn;
            ++active;
            messageBytes = std::max(messageBytes, sender.traffic->messageBytes);
        }
    }
    return congestion_ != nullptr && congestion_->mayArise(active, fanIn, messageBytes);
}

FluidNetwork::Event FluidNetwork::nextEvent(double until) {
    const double window = demands_.size() > exactFlows_ ? batchWindow : 0;
    for (Sender& sender : senders_) {
        sender.lastEnd = 0;
    }
    const auto endOf = [&](std::size_t at) {
        return rates_[at] > 0 ? now_ + progress_[at].bytesLeft / rates_[at]
                              : std::numeric_limits<double>::infinity();
    };
    double reach = until;
    for (std::size_t at = 0; at < progress_.size(); ++at) {
        Sender& sender = senders_[progress_[at].sender];
        const double end = endOf(at);
        sender.lastEnd = std::max(sender.lastEnd, end);
        if (std::isfinite(end)) {
            reach = std::min(reach, end + window * (end - sender.started));
        }
    }
    double exact = until;
    for (const Sender& sender : senders_) {
        exact = sender.flowsLeft > 0 ? std::min(exact, sender.lastEnd) : exact;
    }
    if (exact <= reach || window == 0) {
        return {std::min(exact, reach), std::min(exact, reach)};
    }
    // At the batch's mean end, as much capacity is handed on early as late.
    double bytes = 0;
    double rate = 0;
    for (std::size_t at = 0; at < progress_.size(); ++at) {
        if (endOf(at) <= reach) {
            bytes += progress_[at].bytesLeft;
            rate += rates_[at];
        }
    }
    return {now_ + bytes / rate, reach};
}

void FluidNetwork::updateCeiling(Progress& flow, double rate, double until) {
    const Sender& sender = senders_[flow.sender];
    if (!flow.isMarked || rate <= 0 || sender.traffic->isSummed) {
        return;
    }
    flow.markedBytes += rate * (until - now_) / sender.admission.volume;
    if (flow.markedBytes > congestion_->rules().settlingBytes) {
        flow.ceiling = {rate * targetOverRate, until};
        hasLimits_ = true;
    }
}

void FluidNetwork::moveTo(const Event& event) {
    std::size_t kept = 0;
    double slowestEnded = std::numeric_limits<double>::infinity();
    double fastestLeft = 0;
    const int priority = demands_.front().priority;
    const bool isOneClass =
        std::ranges::all_of(demands_, [&](const Demand& demand) { return demand.priority == priority; });
    for (std::size_t at = 0; at < progress_.size(); ++at) {
        Progress flow = progress_[at];
        Sender& sender = senders_[flow.sender];
        const double end = now_ + flow.bytesLeft / rates_[at];
        updateCeiling(flow, rates_[at], event.time);
        if (!(end <= event.reach + 1e-9 * (event.reach - sender.started))) {
            flow.bytesLeft -= rates_[at] * (event.time - now_);
            flow.bytesSent += (wireRates_.empty() ? rates_[at] : wireRates_[at]) * (event.time - now_);
            fastestLeft = std::max(fastestLeft, rates_[at] / demands_[at].weight);
            rates_[kept] = rates_[at];
            demands_[kept] = demands_[at];
            progress_[kept++] = flow;
            continue;
        }
        slowestEnded = std::min(slowestEnded, rates_[at] / demands_[at].weight);
        if (std::isfinite(flow.ceiling.rate) && sender.admission.durations.empty()) {
            ceilings_[{sender.traffic, flow.flow}] = flow.ceiling;
        }
        if (!sender.admission.durations.empty()) {
            sender.admission.durations[flow.flow] = end - sender.started;
        }
        if (--sender.flowsLeft == 0) {
            endedTags_.push_back(sender.admission.tag);
        }
    }
    // A flow is held back only by links on which no flow is faster, so the end of faster ones leaves it as it
    // is.
    const bool ratesHold = kept == progress_.size() ||
                           (wireRates_.empty() && isOneClass && slowestEnded > fastestLeft * (1 + 1e-6));
    demands_.resize(kept);
    progress_.resize(kept);
    rates_.resize(ratesHold ? kept : 0);
    now_ = event.time;
}

} // namespace stallscope
