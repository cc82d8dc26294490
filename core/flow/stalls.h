#pragma once

#include "core/flow/stage_timing.h"

#include <span>

namespace stallscope {

/// When a single message finishes sending, given the mishaps that strike it, latest first.
///
/// While a message is stalled, the flows that share its bottleneck use its share, and afterwards it catches
/// up at the rate it would have alone. So a stall shows only as far as it outlasts those flows.
/// `queueStart` is when they began, and `start` when this message could. Times are seconds.
double finishOfMessage(const ConnectionTiming& timing, double queueStart, double start,
                       std::span<const MishapEvent> events);

/// Orders events by message and, within one, latest first.
void sortByMessage(std::span<MishapEvent> events);

/// The events at the front of a sorted list that strike the same message.
std::span<const MishapEvent> firstMessageOf(std::span<const MishapEvent> events);

} // namespace stallscope
