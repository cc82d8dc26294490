#include "core/flow/queues/train_sender.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stallscope {
namespace {

/// Adding it before truncating to a whole number rounds up.
constexpr double almostOne = 1 - 1e-6;

} // namespace

void TrainSender::post(std::int64_t packets, double start, double lead, double pace) {
    released_ = static_cast<double>(posted_) + (std::isfinite(pace) ? std::ceil(lead) : pace);
    posted_ += packets;
    hasResent_ = false;
    start_ = start;
    pace_ = std::isfinite(pace) ? pace : 0;
}

bool TrainSender::takeDue(Trains& trains, double end) {
    for (;;) {
        const double answered = answers_.empty() ? end : std::min(end, trains[answers_.first].time);
        if (inFlight() > 0 && deadline_ < answered) {
            if (!timeOut()) {
                return false;
            }
        } else if (!answers_.empty() && trains[answers_.first].time <= end) {
            const std::uint32_t id = answers_.pop(trains);
            takeAnswer(trains[id]);
            trains.remove(id);
        } else {
            return true;
        }
    }
}

void TrainSender::takeAnswer(const Train& answer) {
    if (rules_->control == CongestionControl::Dcqcn) {
        for (std::uint32_t cut = 0; cut < answer.marked; ++cut) {
            atLastCut_.cut(Seconds{answer.notified + cut * rules_->cnpInterval});
            dcqcn_ = atLastCut_;
        }
        const double span = answer.followsOn ? answer.time - lastAnswer_ : rules_->tick;
        lastAnswer_ = answer.time;
        nextAnswerBy_ = answer.time + (answer.sent > 1 ? 2 * span : 0);
    }
    nscc_ ? applyToNscc(answer) : applyToWindow(answer);
    const bool isProgress = answer.sequence > acknowledged_ || (!goesBack() && answer.packets > 0);
    acknowledged_ = std::max(acknowledged_, answer.sequence);
    if (isProgress && std::exchange(timeoutsInARow_, 0) > 0 && rules_->timer.backsOff()) {
        deadline_ = answer.time;
    }
    if (isProgress || answer.isTrimmed) {
        deadline_ = std::max(deadline_, answer.time + timerWait());
    }
    if (goesBack()) {
        next_ = answer.missed > 0 ? acknowledged_ : std::max(next_, acknowledged_);
    } else if (isCounted(answer.serial)) {
        inFlight_ = isBusy() ? std::max<std::int64_t>(0, inFlight_ - answer.packets - answer.missed) : 0;
    }
}

void TrainSender::applyToWindow(const Train& answer) {
    const bool reactsToMarks = rules_->control == CongestionControl::Window;
    const bool isTcp = rules_->protocol == Protocol::Tcp;
    const auto underWay = static_cast<std::uint32_t>(inFlight());
    if (answer.isTrimmed) {
        window_.shrinkBy(reactsToMarks ? answer.missed : 0);
    } else if (answer.missed > 0 && isTcp) {
        window_.lose(answer.serial, serial_, underWay);
    } else if (reactsToMarks || isTcp) {
        window_.acknowledge(answer.serial + answer.sent - 1, serial_, underWay,
                            reactsToMarks ? answer.marked : 0, answer.packets);
    }
}

void TrainSender::applyToNscc(const Train& answer) {
    const Seconds now{answer.time};
    const auto underWay = static_cast<std::uint32_t>(inFlight());
    const Seconds delay{std::max(0.0, answer.time - answer.sentAt - spec_->roundTrip)};
    if (answer.marked > 0) {
        nscc_->acknowledge(now, delay, answer.marked, true, underWay);
    }
    if (answer.packets > answer.marked) {
        nscc_->acknowledge(now, delay, answer.packets - answer.marked, false, underWay);
    }
    if (answer.missed > 0) {
        nscc_->lose(now, answer.missed, underWay);
    }
    window_.resize(nscc_->window());
}

/// A timer cannot tell a lost packet from one in a long queue.
bool TrainSender::timeOut() {
    if (rules_->protocol == Protocol::Tcp) {
        window_.timeOut(serial_);
    }
    next_ = acknowledged_;
    inFlight_ = 0;
    firstCounted_ = serial_;
    receiver_.forgetHoles(serial_);
    timedOut_ = deadline_;
    return ++timeoutsInARow_ <= rules_->timer.allowedTimeouts();
}

double TrainSender::offer(const Trains& trains, double start, double end, double& wake) {
    const std::int64_t at = position();
    const double sending = end - std::max(start, start_);
    // The limits are clamped first, so that they can be cut to whole numbers.
    const auto upTo = [&](std::int64_t from, double more) {
        return from + static_cast<std::int64_t>(std::min(more, static_cast<double>(posted_ - from)));
    };
    const std::int64_t open = std::min(upTo(acknowledged_, window_.size() + almostOne),
                                       upTo(0, passedOn_ + spec_->mostUnderWay + almostOne));
    room_ = std::min(open, upTo(0, released_ + pace_ * (end - start_))) - at;
    if (room_ < 1 || sending <= 0) {
        const double nextRelease =
            start_ + std::max(0.0, static_cast<double>(at + 1) - released_) / std::max(pace_, 1e-9);
        wake = open > at ? std::min(wake, nextRelease) : wake;
        wake = inFlight() > 0 ? std::min(wake, deadline_) : wake;
        wake = answers_.empty() ? wake : std::min(wake, trains[answers_.first].time);
        return 0;
    }
    wake = start;
    // The rate must not rise while a cut may be on its way that would have prevented that.
    const double known = start < nextAnswerBy_ ? lastAnswer_ : (start + end) / 2;
    rate_ = rules_->control == CongestionControl::Dcqcn ? line_ * dcqcn_.rateAt(Seconds{known}) : line_;
    rate_ = position() >= fresh_ ? std::min(rate_, spec_->maxRate) : rate_;
    return std::min(static_cast<double>(room_), rate_ * sending);
}

std::uint32_t TrainSender::send(Trains& trains, std::uint32_t pair, double granted, double start,
                                double end) {
    credit_ += granted;
    const auto whole = static_cast<double>(std::min(room_, static_cast<std::int64_t>(credit_ + 1e-9)));
    if (whole < 1) {
        return noId;
    }
    credit_ = std::clamp(credit_ - whole, 0.0, 1.0);
    const auto packets = static_cast<std::uint32_t>(whole);
    const double begins = std::max(start, start_);
    if (inFlight() == 0) {
        // Consecutive timeouts must not drift by the length of a tick.
        deadline_ = (timedOut_ >= start ? timedOut_ : begins) + timerWait();
    }
    const std::uint32_t id = trains.add(
        {.pair = pair,
         .hop = spec_->firstHop,
         .serial = serial_,
         .sent = packets,
         .packets = packets,
         .intact = packets,
         .followsOn = std::exchange(lastSent_, end) > start - rules_->tick / 2,
         .sequence = next_,
         .time = granted < static_cast<double>(room_) ? end : std::min(end, begins + whole / rate_)});
    trains[id].sentAt = trains[id].time;
    serial_ += packets;
    hasResent_ = hasResent_ || position() < fresh_;
    (goesBack() ? next_ : inFlight_) += packets;
    fresh_ = std::max(fresh_, position());
    return id;
}

void TrainSender::arrive(Trains& trains, std::uint32_t id, RandomStream& random) {
    Train& train = trains[id];
    if (!isBusy()) {
        trains.remove(id);
        return;
    }
    receiver_.receive(train, !isCounted(train.serial), *rules_, random);
    receiver_.limitTo(posted_);
    train.sequence = receiver_.received();
    if (const auto received = static_cast<double>(train.sequence);
        received >= passedOn_ + spec_->messagePackets - 1e-6) {
        passedOn_ = std::floor(received / spec_->messagePackets + 1e-6) * spec_->messagePackets;
    }
    train.time += spec_->roundTrip;
    train.notified += spec_->roundTrip;
    answers_.push(trains, id);
}

void TrainSender::noteTrimmed(Trains& trains, std::uint32_t serial, std::uint32_t packets, double time) {
    answers_.push(
        trains,
        trains.add(
            {.serial = serial, .time = time + spec_->roundTrip, .missed = packets, .isTrimmed = true}));
}

void TrainSender::abandon(Trains& trains) {
    while (!answers_.empty()) {
        trains.remove(answers_.pop(trains));
    }
    posted_ = fresh_ = next_ = acknowledged_;
    inFlight_ = 0;
}

void TrainSender::skip(double span, std::int64_t packets) {
    posted_ -= packets;
    fresh_ = std::min(fresh_, posted_);
    next_ = std::min(next_, posted_);
    released_ = std::max(released_ + pace_ * span - static_cast<double>(packets), released_);
}

} // namespace stallscope
