#include "core/flow/stalls.h"

#include <algorithm>

namespace stallscope {

double finishOfMessage(const ConnectionTiming& timing, double queueStart, double start,
                       std::span<const MishapEvent> events) {
    const double waiting = static_cast<double>(timing.send) - timing.solo;
    double resending = 0;
    double stalled = 0;
    double released = queueStart + waiting;
    for (const MishapEvent& event : events) {
        if (event.keepsPathBusy) {
            resending += event.delay;
        } else {
            stalled += event.delay;
            released = std::max(released, queueStart + event.progress * waiting + stalled);
        }
    }
    return std::max(released, start + stalled) + timing.solo + resending;
}

void sortByMessage(std::span<MishapEvent> events) {
    std::ranges::sort(events, {}, [](const MishapEvent& event) {
        return std::tuple(event.connection, event.message, -event.progress, event.delay);
    });
}

std::span<const MishapEvent> firstMessageOf(std::span<const MishapEvent> events) {
    return {events.begin(), std::ranges::find_if(events, [&](const MishapEvent& event) {
                return event.connection != events.front().connection ||
                       event.message != events.front().message;
            })};
}

} // namespace stallscope
