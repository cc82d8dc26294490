#include "core/flow/fluid/fluid_network.h"

#include "core/base/cancellation.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

/// Flows whose ends lie within this share of their age make one event. It bounds the number of solves.
constexpr double batchWindow = 0.04;
/// A rising ceiling is simulated in steps of this share.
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
    fairRates_.clear();
}

void FluidNetwork::start(const Traffic& traffic, const Admission& admission) {
    auto idle = std::ranges::find(senders_, 0, &Sender::flowsLeft);
    if (idle == senders_.end()) {
        idle = senders_.emplace(idle);
    }
    *idle = {admission, &traffic, now_, traffic.flows.size()};
    lastStart_ = now_;
    const auto sender = static_cast<std::uint32_t>(idle - senders_.begin());
    const std::size_t first = demands_.size();
    demands_.reserve(first + traffic.flows.size());
    progress_.reserve(first + traffic.flows.size());
    for (std::uint32_t index = 0; index < traffic.flows.size(); ++index) {
        const Flow& flow = traffic.flows[index];
        demands_.emplace_back() = {traffic.sharesOf(flow), flow.weight * admission.weight, flow.maxRate,
                                   admission.priority};
        progress_.emplace_back() = {sender, index, flow.bytes * admission.volume};
    }
    for (auto known = ceilings_.lower_bound({&traffic, 0});
         known != ceilings_.end() && known->first.first == &traffic; ++known) {
        progress_[first + known->first.second].ceiling = known->second;
    }
    rates_.clear();
    fairRates_.clear();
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
        if (!hasLimits_) {
            continue;
        }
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
    if (hasLimits_ || fairRates_.empty()) {
        const std::span<const double> fair = solver_.solve(capacities_, demands_);
        fairRates_.assign(fair.begin(), fair.end());
    }
    rates_ = fairRates_;
    ratesExpire_ = std::numeric_limits<double>::infinity();
}

/// True when it holds new flows back, so that the rates have to be solved again.
bool FluidNetwork::applyQueues() {
    sources_.clear();
    sources_.reserve(progress_.size());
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
    ratesExpire_ = now_ + std::max(outcome.holdsFor, minHold());
    bool holdsAny = false;
    for (std::size_t at = 0; at < progress_.size(); ++at) {
        Progress& progress = progress_[at];
        progress.isMarked = outcome.queueEffects[at].isMarked;
        if (const double wait = outcome.queueEffects[at].wait;
            progress.heldUntil < 0 && wait > 0 && !sources_[at].isSummed) {
            // Waits are rounded to a few lengths, so that flows are let go together.
            progress.heldUntil = now_ + sources_[at].volume * std::exp2(std::round(2 * std::log2(wait)) / 2);
            holdsAny = hasLimits_ = true;
        }
    }
    return holdsAny;
}

/// It bounds the number of solves while a backlog drains.
double FluidNetwork::minHold() const {
    const double byAge = (now_ - lastStart_) / 4;
    if (progress_.size() <= exactFlows_ * exactFlows_) {
        return byAge;
    }
    double firstEnd = std::numeric_limits<double>::infinity();
    for (std::size_t at = 0; at < progress_.size(); ++at) {
        firstEnd =
            fairRates_[at] > 0 ? std::min(firstEnd, progress_[at].bytesLeft / fairRates_[at]) : firstEnd;
    }
    return std::isfinite(firstEnd) ? std::max(byAge, batchWindow * firstEnd) : byAge;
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
    constexpr double never = std::numeric_limits<double>::infinity();
    ends_.resize(progress_.size());
    double reach = until;
    // A sender's flows stand together.
    for (std::size_t at = 0; at < progress_.size();) {
        Sender& sender = senders_[progress_[at].sender];
        double firstEnd = never;
        double lastEnd = 0;
        for (const std::size_t end = at + sender.flowsLeft; at < end; ++at) {
            ends_[at] = rates_[at] > 0 ? now_ + progress_[at].bytesLeft / rates_[at] : never;
            firstEnd = std::min(firstEnd, ends_[at]);
            lastEnd = std::max(lastEnd, ends_[at]);
        }
        sender.lastEnd = lastEnd;
        reach = firstEnd < never ? std::min(reach, firstEnd + window * (firstEnd - sender.started)) : reach;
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
        const double ends = ends_[at] <= reach ? 1 : 0;
        bytes += ends * std::min(progress_[at].bytesLeft, std::numeric_limits<double>::max());
        rate += ends * rates_[at];
    }
    return {now_ + bytes / rate, reach};
}

void FluidNetwork::updateCeiling(Progress& flow, double rate, double until) {
    const Sender& sender = senders_[flow.sender];
    if (rate <= 0 || sender.traffic->isSummed) {
        return;
    }
    flow.markedBytes += rate * (until - now_) / sender.admission.volume;
    if (flow.markedBytes > congestion_->rules().settlingBytes) {
        flow.ceiling = {rate * targetOverRate, until};
        hasLimits_ = true;
    }
}

void FluidNetwork::endFlow(const Progress& flow, double end) {
    Sender& sender = senders_[flow.sender];
    if (!sender.admission.durations.empty()) {
        sender.admission.durations[flow.flow] = end - sender.started;
    } else if (std::isfinite(flow.ceiling.rate)) {
        ceilings_[{sender.traffic, flow.flow}] = flow.ceiling;
    }
    if (--sender.flowsLeft == 0) {
        endedTags_.push_back(sender.admission.tag);
    }
}

bool FluidNetwork::hasOneClass() const {
    return std::ranges::all_of(senders_, [this](const Sender& sender) {
        return sender.flowsLeft == 0 || sender.admission.priority == demands_.front().priority;
    });
}

void FluidNetwork::moveTo(const Event& event) {
    std::size_t kept = 0;
    double slowestEnded = std::numeric_limits<double>::infinity();
    double fastestLeft = 0;
    const bool isOneClass = hasOneClass();
    const double elapsed = event.time - now_;
    const std::span<const double> wireRates = wireRates_.empty() ? rates_ : wireRates_;
    for (std::size_t at = 0; at < progress_.size(); ++at) {
        Progress& flow = progress_[at];
        const double rate = rates_[at];
        if (flow.isMarked) {
            updateCeiling(flow, rate, event.time);
        }
        if (ends_[at] <= event.reach + 1e-9 * (event.reach - senders_[flow.sender].started) && rate > 0) {
            slowestEnded = std::min(slowestEnded, rate / demands_[at].weight);
            endFlow(flow, ends_[at]);
            continue;
        }
        const double left = flow.bytesLeft - rate * elapsed;
        const double sent = flow.bytesSent + wireRates[at] * elapsed;
        fastestLeft = std::max(fastestLeft, rate / demands_[at].weight);
        if (kept != at) {
            rates_[kept] = rate;
            demands_[kept] = demands_[at];
            progress_[kept] = flow;
        }
        progress_[kept].bytesLeft = left;
        progress_[kept++].bytesSent = sent;
    }
    if (kept < progress_.size()) {
        fairRates_.clear();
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
