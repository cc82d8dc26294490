#pragma once

#include "core/flow/kernels/lanes.h"
#include "core/flow/kernels/ring_view.h"

#include <vector>

namespace stallscope {

/// Works through every cell of a ring's lattice. Exact; the cost is hops × rounds.
class RingRecurrence {
public:
    /// In seconds, for one hop in each lane.
    struct alignas(sizeof(Lanes)) Row {
        Lanes send;
        /// When it has sent the latest round's message, less the latencies of the hops above it in its lane.
        /// So a message takes no time to go down a row.
        Lanes sent;
    };

    explicit RingRecurrence(InstructionSet instructions = bestInstructionSet())
        : instructions_(instructions) {}

    /// When the last message arrives, for ranks that are ready at `clock`.
    double finish(const RingView& ring, std::span<const double> clock, std::span<const RingDelay> delays);

private:
    InstructionSet instructions_;
    std::vector<Row> rows_;
    /// By hop, the latencies of its lane up to and with its own.
    std::vector<float> latencies_;
    std::vector<std::uint32_t> firstInRound_;
    std::vector<std::uint32_t> nextInRound_;
};

} // namespace stallscope
