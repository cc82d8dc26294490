#pragma once

#include "core/fabric/fabric.h"
#include "core/flow/thresholds.h"

namespace stallscope {

/// How much senders put into a queue before they slow down, and how much a switch takes before it pauses or
/// drops. Sizes are bytes. docs/model/congestion.md gives the reasons.
struct QueueRules {
    QueueRules(const Scenario& scenario, const Fabric& fabric);

    /// The backlog, from that many ports, at which a switch starts to pause or drop.
    double limit(double ports) const;
    /// What it holds on average while it pauses them.
    double held(double ports) const;

    bool pauses;
    bool goesBack;
    /// What a NIC sends at line rate, whatever becomes of it. May be infinite.
    double burst = 0;
    /// True when nothing slows it afterwards, so that it keeps that much outstanding.
    bool persists = false;
    /// What builds up before the first mark.
    double unmarked = 0;
    double packetsInRoundTrip = 0;

private:
    double buffer_;
    double radix_;
    std::optional<Bytes> xoff_;
    std::optional<Bytes> xon_;
};

} // namespace stallscope
