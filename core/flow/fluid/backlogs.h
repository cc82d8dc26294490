#pragma once

#include "core/fabric/network.h"
#include "core/flow/fluid/max_min.h"
#include "core/flow/fluid/queue_rules.h"

#include <limits>
#include <span>
#include <vector>

namespace stallscope {

/// Jobs with the same priority and weight share their queues and pauses.
using TrafficClass = std::pair<int, double>;

/// A demand as a cause of backlog, in bytes of one connection.
struct BacklogSource {
    /// The most that it can have waiting: at its start, and now.
    double message = 0;
    double outstanding = 0;
    double sent = 0;
    /// Executions of its phase that are simulated as one.
    double volume = 1;
    bool isSummed = false;
    TrafficClass trafficClass;
    /// Demands with the same number started together.
    std::uint32_t traffic = 0;
    double queuePairs = 1;
};

/// Where senders that get less than their NICs could send put the difference, given their rates.
struct Backlogs {
    /// A port's queue. Sizes are bytes.
    struct Queue {
        double used = 0;
        /// Of its lowest priority, the highest rate for each weight: flows at that level are held back here.
        std::pair<int, double> top{std::numeric_limits<int>::min(), 0};
        /// What senders would still put into it, from how many NICs, and how fast that falls.
        double backlog = 0;
        double ports = 0;
        double draining = 0;
        /// The same if congestion control did not act.
        double unchecked = 0;
        /// What has come to stand in it by now, and whose that is.
        double standing = 0;
        TrafficClass trafficClass;
        bool isOverfull = false;
        /// Without PFC: the backlog of all queues in its switch over its own, as far as they are as long.
        double competingBacklog = 1;
        /// Its place in `touched`.
        std::uint32_t slot = noId;
    };
    /// One connection in one plane, or all of a summed flow.
    struct Path {
        std::uint32_t demand = 0;
        std::span<const Share> shares;
        TrafficClass trafficClass;
        /// How much of a NIC a byte of the flow takes, and how busy that NIC is.
        double nicFraction = 0;
        double nicUsed = 0;
        double nicBusy = 0;
        /// The first hop at which it is held back, if it has a backlog there. Else 0.
        int bottleneck = 0;
        /// Its part of its NIC's burst, and what of that is in excess of its rate: at its start, now, and
        /// standing.
        double burst = 0;
        double firstBacklog = 0;
        double backlog = 0;
        double standing = 0;
    };

    /// Always with the same network.
    void find(const Network& network, const QueueRules& rules, std::span<const Demand> demands,
              std::span<const BacklogSource> sources, std::span<const double> rates,
              const std::stop_token& stop);
    /// Sets the queues' `used` for other rates.
    void retally(std::span<const double> rates);
    /// A path's last hop before `hop`, or −1.
    int hopBefore(const Path& path, int hop) const;

    /// By port. Only the touched ones hold anything.
    std::vector<Queue> queues;
    /// Where each comes on a path. Apart from the queues, so that looking for a hop stays in the cache.
    std::vector<std::uint8_t> hops;
    std::vector<PortId> touched;
    std::vector<Path> paths;
};

} // namespace stallscope
