#pragma once

#include "core/base/units.h"

#include <cstdint>

namespace stallscope {

/// What NSCC takes from a queue pair's path.
struct NsccPath {
    /// Idle.
    Seconds roundTrip{};
    /// The packets that the line carries in it, and the bytes of one.
    double packets = 0;
    double packetBytes = 0;
    bool isTrimmed = false;
};

/// Ultra Ethernet's sender-based congestion control: a window in packets, moved by ECN marks and by the
/// queueing delay. docs/model/stacks.md has the rules and their source.
class Nscc {
public:
    /// It starts at its largest window.
    Nscc(const NsccPath& path, double largestWindow);

    double window() const { return window_; }

    /// `delay` is what those packets' round trip took beyond the idle one.
    void acknowledge(Seconds now, Seconds delay, double packets, bool isMarked, std::uint32_t inFlight);
    /// They were trimmed or lost.
    void lose(Seconds now, double packets, std::uint32_t inFlight);

private:
    void increase(Seconds delay, double packets);
    void decrease(Seconds now);
    /// True while marks are of packets that were sent before the last quick adapt, or where one happens.
    bool adaptsQuickly(Seconds now, bool isCongested, bool isMarked, std::uint32_t inFlight);
    void resize(double window);

    Seconds roundTrip_;
    Seconds target_;
    /// The path's bandwidth-delay product over that of the path that the constants are given for.
    double scale_;
    double largest_;
    double window_;
    Seconds meanDelay_{};
    Seconds lastDecrease_ = -Seconds::max();
    /// Packets acknowledged in a row with next to no delay.
    double undelayed_ = 0;
    /// The period in which what gets through is counted, and whether it has seen a loss.
    Seconds periodEnd_{};
    double achieved_ = 0;
    bool hasLost_ = false;
    double toIgnore_ = 0;
};

} // namespace stallscope
