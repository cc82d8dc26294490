#pragma once

#include "core/flow/queues/queue_sample.h"
#include "core/flow/queues/train_receiver.h"
#include "core/transport/congestion_window.h"
#include "core/transport/dcqcn.h"
#include "core/transport/nscc.h"

#include <memory>

namespace stallscope {

/// A queue pair that sends in trains, by the packet engine's rules for its rate, window, timer and retries.
/// Times are seconds, and amounts packets.
class TrainSender {
public:
    /// `line` is in packets a second.
    TrainSender(const QueueSample::QueuePair& spec, const TransportRules& rules, double line,
                const CongestionWindow& window, const Dcqcn& dcqcn, double credit)
        : spec_(&spec), rules_(&rules), line_(line), window_(window), dcqcn_(dcqcn), atLastCut_(dcqcn),
          credit_(credit) {}

    void useNscc(const NsccPath& path) { nscc_ = std::make_unique<Nscc>(path, window_.size()); }

    /// From `start` on it has that many more to send: `lead` at once, and the rest at `pace`.
    void post(std::int64_t packets, double start, double lead, double pace);
    /// Takes the answers and timeouts that fall before `end`. False when it has run out of retries.
    bool catchUp(Trains& trains, double end) {
        return (answers_.empty() && deadline_ >= end) || takeDue(trains, end);
    }
    /// What it would send between the two times if its NIC let it. Lowers `wake` to when it may next act.
    double offer(const Trains& trains, double start, double end, double& wake);
    /// Of what it offered, the NIC takes `granted`. Gives the train's number, or none if no packet is whole.
    std::uint32_t send(Trains& trains, std::uint32_t pair, double granted, double start, double end);
    void arrive(Trains& trains, std::uint32_t id, RandomStream& random);
    /// The headers of trimmed packets pass all queues, and the receiver asks for them.
    void noteTrimmed(Trains& trains, std::uint32_t serial, std::uint32_t packets, double time);
    /// Its job has failed.
    void abandon(Trains& trains);

    /// False once all that was posted is acknowledged.
    bool isBusy() const { return acknowledged_ < posted_; }
    bool hasDeliveredAll() const { return receiver_.received() >= posted_; }
    bool hasTimedOut() const { return timedOut_ >= 0; }
    std::int64_t delivered() const { return receiver_.received(); }
    std::int64_t undelivered() const { return posted_ - delivered(); }
    /// Not counting what go-back-N has sent in vain.
    std::int64_t unsent() const { return goesBack() && hasResent_ ? undelivered() : posted_ - fresh_; }
    /// Over `span`, which is not simulated, it delivers that many.
    void skip(double span, std::int64_t packets);

private:
    bool goesBack() const { return rules_->protocol == Protocol::GoBackN; }
    std::int64_t inFlight() const { return goesBack() ? next_ - acknowledged_ : inFlight_; }
    /// Where its next packet stands among those posted.
    std::int64_t position() const { return acknowledged_ + inFlight(); }
    bool isCounted(std::uint32_t serial) const { return serial >= firstCounted_; }
    bool takeDue(Trains& trains, double end);
    void takeAnswer(const Train& answer);
    void applyToWindow(const Train& answer);
    void applyToNscc(const Train& answer);
    bool timeOut();
    double timerWait() const { return rules_->timer.waitAfter(timeoutsInARow_).count(); }

    const QueueSample::QueuePair* spec_;
    const TransportRules* rules_;
    double line_;
    CongestionWindow window_;
    std::unique_ptr<Nscc> nscc_;
    Dcqcn dcqcn_;
    /// A train reports its marks when its last packet is back, so a cut can lie in the past.
    Dcqcn atLastCut_;
    TrainReceiver receiver_;
    Fifo answers_;
    std::int64_t posted_ = 0;
    std::int64_t acknowledged_ = 0;
    /// All before it have been sent once. Go-back-N goes on from `next_`.
    std::int64_t fresh_ = 0;
    std::int64_t next_ = 0;
    std::int64_t inFlight_ = 0;
    /// The collective has handed over `released_` at `start_`, and goes on at `pace_`.
    double released_ = 0;
    double start_ = 0;
    double pace_ = 0;
    /// What has arrived in whole messages. A ring passes on nothing less, so it sends in bursts.
    double passedOn_ = 0;
    /// The part of a packet that its rate has earned.
    double credit_;
    /// The rate and the most that went into its last offer.
    double rate_ = 0;
    std::int64_t room_ = 0;
    std::uint32_t serial_ = 0;
    /// Packets sent before the last timeout no longer count as in flight.
    std::uint32_t firstCounted_ = 0;
    /// When the last answer came, and until when the next may still report a cut before it.
    double lastAnswer_ = 0;
    double nextAnswerBy_ = 0;
    double lastSent_ = -1;
    double deadline_ = 0;
    /// When it last timed out.
    double timedOut_ = -1;
    int timeoutsInARow_ = 0;
    bool hasResent_ = false;
};

} // namespace stallscope
