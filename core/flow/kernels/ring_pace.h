#pragma once

#include "core/flow/kernels/ring_view.h"

#include <span>

namespace stallscope {

/// The mean and variance of the delay that one message on a node's last hop meets.
struct DelayMoments {
    double mean = 0;
    double variance = 0;
};

/// The time for each round of a very long ring with many losses.
///
/// Such a ring is a closed chain of queues that holds one message for each hop. At a pace of u a message
/// stays m + v / (u − m) at a hop whose service time has mean m and variance v, and by Little's law those
/// stays and the latencies add up to hops × u. For equal hops and geometric delays this is the exact
/// constant of last-passage percolation, u = m + √v. Between two losses a path waits at the slowest hop
/// that it passes, so the m in the denominator is the largest in such a stretch.
double ringPace(const RingView& ring, std::span<const DelayMoments> delaysByNode);

} // namespace stallscope
