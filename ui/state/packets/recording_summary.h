#pragma once

#include "core/packet/recording.h"

#include <vector>

namespace stallscope::ui {

/// One direction of one link over a whole recording.
struct PortTotals {
    PortId id = 0;
    double deepest = 0; ///< bytes
    double sent = 0;    ///< bytes
    Seconds paused{};
    double drops = 0;
    double marks = 0;
    double replays = 0;

    void add(const PortSample& sample);
};

/// Frames with no long silence between them, as places in `Recording::frames`.
struct Burst {
    std::size_t first = 0;
    std::size_t last = 0;

    bool operator==(const Burst&) const = default;
};

/// Where and when a recording is worth looking at.
struct RecordingSummary {
    explicit RecordingSummary(const Recording& recording);

    /// Empty for a recording with no frames.
    Burst burstAround(std::size_t frame) const;

    /// All that were ever busy, the most congested first.
    std::vector<PortTotals> ports;
    double deepestQueue = 0; ///< bytes
    std::vector<Burst> bursts;
    /// The frame with the most queues, pauses, drops and marks.
    std::size_t busiestFrame = 0;
};

} // namespace stallscope::ui
