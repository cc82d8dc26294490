#pragma once

#include "core/base/ids.h"

#include <map>

namespace stallscope {

/// What happened to a port's queue.
struct QueueMark {
    bool paused = false;
    /// The share of the packets that found no room.
    double dropped = 0;
};
using QueueMarks = std::map<PortId, QueueMark>;

/// Why queues made senders retransmit. A later one outweighs an earlier.
enum class Retransmission : std::uint8_t {
    None,
    /// Timers ran out for packets that were only late.
    AfterNeedlessTimeouts,
    AfterDrops,
};

} // namespace stallscope
