#pragma once

#include "core/flow/ring_view.h"

#include <vector>

namespace stallscope {

enum class InstructionSet { Baseline, Avx2 };

/// The widest that this processor has. All give the same bits.
InstructionSet bestInstructionSet();

/// Works through every cell of a ring's lattice. Exact; the cost is hops × phases.
class RingRecurrence {
public:
    explicit RingRecurrence(InstructionSet instructions = bestInstructionSet())
        : instructions_(instructions) {}

    /// When the last message arrives, for ranks that are ready at `clock`.
    double finish(const RingView& ring, std::span<const double> clock, std::span<const RingDelay> delays);

private:
    InstructionSet instructions_;
    std::vector<float> cells_;
    std::vector<std::uint32_t> firstInPhase_;
    std::vector<std::uint32_t> nextInPhase_;
};

} // namespace stallscope
