#include "core/transport/nscc.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stallscope {
namespace {

/// The increases are given for 100 Gb/s and a round trip of 12 µs, which hold 150 kB.
constexpr Microseconds referenceRoundTrip{12};
constexpr double referenceBytes = 150e3;
/// Packets in a round trip: at or above the target delay, with no delay, and whatever the signals are.
constexpr double fairIncrease = 5;
constexpr double proportionalIncrease = 4;
constexpr double steadyIncrease = 0.15;
/// Packets for each one acknowledged, once a whole window has met less than that delay.
constexpr double fastIncrease = 0.25;
constexpr Microseconds noDelay{1};
constexpr double decreaseGain = 0.8;
constexpr double deepestDecrease = 0.5;
constexpr double delayGain = 0.0125;
/// Quick adapt acts past that many target delays, if less than that share of the largest window got through.
constexpr double severeDelay = 4;
constexpr double littleAchieved = 1.0 / 8;

} // namespace

Nscc::Nscc(const NsccPath& path, double largestWindow)
    : roundTrip_(path.roundTrip), target_(path.roundTrip * (path.isTrimmed ? 0.75 : 1)),
      scale_(path.packets * path.packetBytes / referenceBytes), largest_(largestWindow),
      window_(largestWindow) {}

void Nscc::acknowledge(Seconds now, Seconds delay, double packets, bool isMarked, std::uint32_t inFlight) {
    meanDelay_ += (delay - meanDelay_) * (1 - std::pow(1 - delayGain, packets));
    achieved_ += packets;
    toIgnore_ = std::max(0.0, toIgnore_ - packets);
    if (adaptsQuickly(now, delay > severeDelay * target_, isMarked, inFlight)) {
        return;
    }
    // A mark at a low delay is left to the choice of path.
    if (!isMarked) {
        increase(delay, packets);
    } else if (delay >= target_) {
        decrease(now);
    }
    resize(window_ + steadyIncrease * scale_ * std::min(1.0, packets / window_));
}

void Nscc::lose(Seconds now, double packets, std::uint32_t inFlight) {
    hasLost_ = true;
    toIgnore_ = std::max(0.0, toIgnore_ - packets);
    if (!adaptsQuickly(now, true, true, inFlight)) {
        resize(window_ - packets);
    }
}

void Nscc::increase(Seconds delay, double packets) {
    undelayed_ = delay < noDelay ? undelayed_ + packets : 0;
    if (delay >= target_) {
        resize(window_ + fairIncrease * scale_ * packets / window_);
    } else if (undelayed_ > window_) {
        resize(window_ + fastIncrease * scale_ * packets);
    } else {
        resize(window_ +
               proportionalIncrease * scale_ * ((target_ - delay) / referenceRoundTrip) * packets / window_);
    }
}

void Nscc::decrease(Seconds now) {
    undelayed_ = 0;
    if (meanDelay_ > target_ && now > lastDecrease_ + roundTrip_) {
        resize(window_ * std::max(deepestDecrease, 1 - decreaseGain * (1 - target_ / meanDelay_)));
        lastDecrease_ = now;
    }
}

bool Nscc::adaptsQuickly(Seconds now, bool isCongested, bool isMarked, std::uint32_t inFlight) {
    if (toIgnore_ > 0 && isMarked) {
        return true;
    }
    if (now <= periodEnd_) {
        return false;
    }
    const bool adapts = periodEnd_ > Seconds{} && (std::exchange(hasLost_, false) || isCongested) &&
                        achieved_ < littleAchieved * largest_;
    if (adapts) {
        resize(achieved_);
        toIgnore_ = inFlight;
    }
    achieved_ = 0;
    periodEnd_ = now + roundTrip_ + target_;
    return adapts;
}

void Nscc::resize(double window) {
    window_ = std::clamp(window, 1.0, std::max(1.0, largest_));
}

} // namespace stallscope
