#include "core/availability/run_events.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>

namespace stallscope {
namespace {

constexpr std::size_t componentCauses = indexOf(Interruption::OutOfRetries);

/// Times are seconds.
class RunSimulator {
public:
    RunSimulator(const RunPlan& plan, RandomKey key)
        : plan_(plan), key_(key), interval_(plan.interval.count()), save_(plan.spec->checkpoint.count()),
          left_(plan.work.count()) {
        for (std::size_t cause = 0; cause < componentCauses; ++cause) {
            due_.at(cause) = drawGap(cause);
        }
    }

    WholeRun simulate(std::vector<Attempt>* attempts) {
        for (bool isFirst = true;; isFirst = false) {
            const Attempt attempt = makeAttempt(isFirst ? 0 : plan_.spec->restart.count());
            if (attempts != nullptr) {
                attempts->push_back(attempt);
            }
            if (!attempt.endedBy) {
                run_.steps = plan_.work / plan_.rates.stretch;
                run_.slowed = plan_.work - run_.steps;
                return run_;
            }
            interrupt(indexOf(*attempt.endedBy));
        }
    }

private:
    double drawGap(std::size_t cause) {
        const double rate = plan_.rates.perSecond.at(cause);
        return rate > 0 ? -std::log((key_ / cause / drawn_.at(cause)++).uniform()) / rate
                        : std::numeric_limits<double>::infinity();
    }

    /// With the checkpoints before its end.
    double timeFor(double work) const {
        return work + save_ * std::max(0.0, std::ceil(work / interval_ - 1e-9) - 1);
    }

    Attempt makeAttempt(double restart) {
        const Seconds waited = run_.waitForRepair;
        Attempt attempt{.begin = Seconds{clock_} + waited, .progress = 1 - left_ / plan_.work.count()};
        waitForNodes();
        attempt.restartAt = Seconds{clock_} + run_.waitForRepair;

        const double untilOutOfRetries = drawGap(componentCauses);
        due_.back() = untilOutOfRetries < left_ ? clock_ + restart + timeFor(untilOutOfRetries)
                                                : std::numeric_limits<double>::infinity();
        const auto* next = std::ranges::min_element(due_);
        const double finish = restart + timeFor(left_);
        const double length = std::min(*next - clock_, finish);
        const double training = std::max(0.0, length - restart);
        run_.restarts += Seconds{length - training};
        attempt.trainAt = attempt.restartAt + Seconds{length - training};
        attempt.savedAt = attempt.end = attempt.restartAt + Seconds{length};
        clock_ += length;
        if (length == finish) {
            run_.checkpoints += Seconds{timeFor(left_) - left_};
            return attempt;
        }
        const double saves = std::floor(training / (interval_ + save_));
        const double unsaved = training - saves * (interval_ + save_);
        left_ -= saves * interval_;
        run_.lostWork += Seconds{std::min(unsaved, interval_)};
        run_.checkpoints += Seconds{saves * save_ + std::max(0.0, unsaved - interval_)};
        attempt.savedAt -= Seconds{unsaved};
        attempt.endedBy = static_cast<Interruption>(next - due_.begin());
        return attempt;
    }

    void interrupt(std::size_t cause) {
        ++run_.interruptions.at(cause);
        if (cause == componentCauses) {
            return;
        }
        due_.at(cause) += drawGap(cause);
        if (plan_.spec->spareNodes) {
            const double nodes = plan_.rates.nodesLost.at(cause) +
                                 (key_ / Purpose::Placement / cause / drawn_.at(cause)).uniform();
            repairs_.insert(repairs_.end(), static_cast<std::size_t>(nodes),
                            Seconds{clock_} + run_.waitForRepair + plan_.spec->repair);
        }
    }

    void waitForNodes() {
        const Seconds now = Seconds{clock_} + run_.waitForRepair;
        Seconds ready = now;
        while (!repairs_.empty() &&
               (repairs_.front() <= now || std::ssize(repairs_) > plan_.spec->spareNodes)) {
            ready = std::max(ready, repairs_.front());
            repairs_.pop_front();
        }
        run_.waitForRepair += ready - now;
    }

    const RunPlan& plan_;
    RandomKey key_;
    double interval_;
    double save_;
    /// The work that no checkpoint holds.
    double left_;
    /// It stands still while the job waits for a repair, since nothing fails then.
    double clock_ = 0;
    ByInterruption<double> due_{};
    ByInterruption<std::uint64_t> drawn_{};
    /// When each node that is out comes back.
    std::deque<Seconds> repairs_;
    WholeRun run_;
};

} // namespace

WholeRun simulateRun(const RunPlan& plan, const WholeRun& mean, double maxInterruptions, RandomKey key,
                     RunStrip* strip) {
    if (plan.work.count() <= 0) {
        return mean;
    }
    RunPlan part = plan;
    if (mean.interruptionCount() > maxInterruptions) {
        const double intervals =
            std::ceil(plan.work / plan.interval * maxInterruptions / mean.interruptionCount());
        part.work = std::min(plan.work, plan.interval * intervals);
    }
    const bool isWhole = part.work == plan.work;
    if (strip != nullptr) {
        *strip = {part.work, plan.interval, plan.spec->checkpoint, {}, isWhole};
    }
    const WholeRun simulated =
        RunSimulator(part, key).simulate(strip != nullptr ? &strip->attempts : nullptr);
    if (isWhole) {
        return simulated;
    }
    // The parts of a run are independent, so its spread grows with the root of its length.
    const double scale = std::sqrt(plan.work / part.work);
    WholeRun whole = mean;
    whole.add(simulated, scale);
    whole.add(expectedRun(part).value_or(simulated), -scale);
    whole.waitForRepair = std::max(whole.waitForRepair, Seconds{});
    std::ranges::for_each(whole.interruptions, [](double& count) { count = std::max(count, 0.0); });
    return whole;
}

} // namespace stallscope
