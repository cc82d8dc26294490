#pragma once

#include "core/flow/rates/phase_timing.h"

#include <algorithm>
#include <span>

namespace stallscope {

/// When a single message finishes sending, given the stall events that hit it, latest first.
///
/// While a message is stalled, the flows that share its bottleneck use its share, and afterwards it catches
/// up at the rate it would have alone. So a stall shows only as far as it outlasts those flows.
/// `queueStart` is when they began, and `start` when this message could. Times are seconds.
inline double finishOfMessage(const ConnectionTiming& timing, double queueStart, double start,
                              std::span<const StallEvent> events) {
    const double waiting = static_cast<double>(timing.send) - timing.solo;
    double resending = 0;
    double stalled = 0;
    double released = queueStart + waiting;
    for (const StallEvent& event : events) {
        if (event.keepsPathBusy) {
            resending += event.delay;
        } else {
            stalled += event.delay;
            released = std::max(released, queueStart + event.progress * waiting + stalled);
        }
    }
    return std::max(released, start + stalled) + timing.solo + resending;
}

/// Orders events by message and, within one, latest first.
void sortByMessage(std::vector<StallEvent>& events, std::size_t connections);

/// The events at the front of a sorted list that hit the same message.
std::span<const StallEvent> firstMessageOf(std::span<const StallEvent> events);

} // namespace stallscope
