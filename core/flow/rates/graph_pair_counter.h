#pragma once

#include "core/fabric/port_tally.h"
#include "core/fabric/routing/next_hop_groups.h"
#include "core/run/job_routes.h"

#include <stop_token>

namespace stallscope {

/// An all-to-all's load on any graph, without routing each pair. Receivers under the same switches have the
/// same paths, so all that is sent to them flows there together and is split at each switch: exactly where
/// packets are spread, and by a multinomial draw of queue pairs where they are hashed. The load of equivalent
/// links is left on their pool.
class GraphPairCounter {
public:
    GraphPairCounter(const JobRoutes& routes, PortTally& load, std::stop_token stop);

    /// Each pair on different nodes sends `bytes` over `paths` queue pairs. Throws Unreachable.
    void addAllPairs(const Group& group, double bytes, int paths);

private:
    struct Sender {
        Rank rank = 0;
        std::uint32_t node = 0;
        /// Where its bytes first have a choice, and the only way there. Or else its exit, and none.
        VertexId start = 0;
        PortId onlyPort = noId;
        double sent = 0;
    };

    /// Books what the senders so far have sent, and lists them anew for receivers on a rail.
    void turnToRail(std::span<const Rank> ranks, std::uint32_t rail);
    void requirePathFrom(VertexId start, std::span<const Rank> receivers) const;
    void sendTo(std::span<const Rank> receivers, double bytes);
    /// Passes on what waits at a vertex. At the last switch it only counts as arrived.
    void forward(VertexId at, GpuId target, double bytes);
    void deliver(const Group& group, std::span<const Rank> receivers, double bytes);
    double weightOf(PortId port) const;

    const JobRoutes& routes_;
    PortTally& load_;
    std::stop_token stop_;
    NextHops nextHops_;
    NextHopGroups nextHopGroups_;
    RandomStream random_;
    /// The bytes of one queue pair.
    double unit_ = 0;
    /// Bytes by vertex.
    PortTally waiting_;
    PortTally arrived_;
    std::vector<Sender> senders_;
    /// By node of the layout: the group's ranks there, and the current receivers.
    std::vector<std::uint32_t> ranksOnNode_;
    std::vector<std::uint32_t> receiversOnNode_;
};

} // namespace stallscope
