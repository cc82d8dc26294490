#pragma once

#include "core/fabric/network.h"

#include <limits>

namespace stallscope {

/// Connections that advance together, such as a whole ring, or a single one.
struct Flow {
    std::uint32_t firstShare = 0;
    std::uint32_t shareCount = 0;
    double bytes = 0;  ///< on the wire, for each of its connections
    double weight = 1; ///< queue pairs of each connection
    /// What latency and overheads allow, in bytes a second.
    double maxRate = std::numeric_limits<double>::infinity();
    /// One message: the most that a connection can have waiting in the fabric.
    double messageBytes = 0;
};

/// What one phase puts on the network.
struct Traffic {
    /// Each connection's start with a port out of a NIC, unless they are summed.
    std::vector<Share> shares;
    std::vector<Flow> flows;
    /// True when the shares are sums by port over many connections.
    bool isSummed = false;
    /// The most connections that meet on a port, and the largest message.
    double fanIn = 0;
    double messageBytes = 0;
    /// Seconds that overheads and latency would take even on healthy, idle links.
    double minTime = 0;

    std::span<const Share> sharesOf(const Flow& flow) const {
        return std::span(shares).subspan(flow.firstShare, flow.shareCount);
    }
};

} // namespace stallscope
