#pragma once

#include <cstdint>
#include <span>

namespace stallscope {

struct MessageDelay {
    std::uint32_t message = 0;
    float time = 0;
};

/// One connection of a tree or chain. With A[j] the time at which node `from` has message j from all that
/// feed it, the connection has sent that message at
///     F[j] = max(F[j−1] + stay, A[j] + fill) + d[j],
/// where d is the recovery delay. Times are seconds.
struct TreeHop {
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    /// For one message: while the tree fills, and beside the phase's other traffic.
    float fill = 0;
    float stay = 0;
    float latency = 0;
    /// In any order, which may be changed.
    std::span<MessageDelay> delays;
};

} // namespace stallscope
