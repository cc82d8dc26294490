#pragma once

#include "core/transport/thresholds.h"

#include <limits>

namespace stallscope {

/// How much senders put into a queue before they slow down, and how much a switch takes before it pauses or
/// drops. Sizes are bytes. docs/model/congestion.md gives the reasons.
struct QueueRules {
    QueueRules(const Scenario& scenario, const Fabric& fabric);

    /// The backlog, from that many ports, at which a switch starts to pause or drop.
    double limit(double ports) const;
    /// What it holds on average while it pauses them.
    double held(double ports) const;
    /// What a connection sends at line rate, whatever becomes of it, given its `part` of its NIC. May be
    /// infinite.
    double burst(double part, double queuePairs) const;
    /// The same if no mark slowed it.
    double window(double part, double queuePairs) const;
    /// How long after the others the last of `senders` equal flows ends, in seconds, when each sends `bytes`
    /// and they take `time` together. 0 without DCQCN.
    double stragglerTime(double senders, double bytes, double time) const;

    /// A backlog that has drained to its limit must not count as over it.
    static constexpr double limitMargin = 1.01;

    Thresholds thresholds;
    bool goesBack;
    /// True when nothing but pauses shares a full link out.
    bool sharesByPort = false;

    /// True when nothing slows it afterwards, so that it keeps that much outstanding.
    bool persists = false;
    /// What builds up before the first mark.
    double unmarked = 0;
    double packetsInRoundTrip = 0;
    /// What a marked queue pair sends before DCQCN's target rate has come down to its share. Infinite without
    /// DCQCN.
    double settlingBytes = std::numeric_limits<double>::infinity();
    /// How fast that target then rises again, in bytes a second each second.
    double recovery = 0;

    /// Seconds after which a sender resends what waits in a queue.
    double timeout = 0;
    /// The most ports that can feed one queue.
    double radix = 0;
    /// The burst of a connection that has its NIC to itself.
    double largestBurst = 0;

private:
    double window_ = 0;
    bool sharesWindow_ = false;
};

} // namespace stallscope
