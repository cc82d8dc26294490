#pragma once

#include "core/fabric/fabric.h"
#include "core/scenario/scenario.h"

#include <algorithm>
#include <optional>

namespace stallscope {

/// False when PFC is off, or a queue would overflow before it reached XOFF.
bool pfcCanAct(const Scenario& scenario);

/// The levels at which switches mark, pause and drop, and senders hold back. Both engines read them, in
/// bytes. docs/model/congestion.md gives the sources.
struct Thresholds {
    Thresholds(const Scenario& scenario, const Fabric& fabric);

    /// For one ingress port, while `free` bytes of the shared buffer are.
    double xoff(double free) const {
        return fixedXoff ? std::min(*fixedXoff, free) : free / freeBufferOverXoff;
    }
    double xon(double free) const {
        return std::min(xoff(free), fixedXon.value_or(xoff(free) - resumeOffset));
    }
    /// The chance that a packet which leaves a queue of that depth is marked.
    double markChance(double queued) const {
        if (queued <= markFrom || queued >= markAll) {
            return queued > markFrom ? 1 : 0;
        }
        return steepestMarkChance * (queued - markFrom) / (markAll - markFrom);
    }

    static constexpr double freeBufferOverXoff = 8;
    static constexpr double resumeOffset = 3072;
    static constexpr double steepestMarkChance = 0.2;

    bool pauses = false;
    double buffer = 0;
    /// A full packet on the wire.
    double packet = 0;
    std::optional<double> fixedXoff;
    std::optional<double> fixedXon;
    /// From XOFF until the sender starts no more packets.
    Seconds pauseDelay{};
    /// What can still arrive after XOFF, and the room that there is for it.
    double neededHeadroom = 0;
    double headroom = 0;
    /// ECN's Kmin and Kmax. Infinite where no sender would heed a mark.
    double markFrom = 0;
    double markAll = 0;
    /// Over the longest idle path, from a packet's first byte to its acknowledgement.
    Seconds longestRoundTrip{};
    /// The packets that a queue pair may have under way. Infinite for go-back-N without a window control.
    double window = 0;
};

} // namespace stallscope
