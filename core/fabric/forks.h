#pragma once

#include "core/fabric/next_hops.h"

#include <unordered_map>

namespace stallscope {

/// A link or pool out of a vertex and its twins. It gets traffic in proportion to its weight.
struct Way {
    ChannelId channel = 0;
    VertexId next = 0;
    double weight = 0;
};

inline double totalWeightOf(std::span<const Way> ways) {
    double total = 0;
    for (const Way& way : ways) {
        total += way.weight;
    }
    return total;
}

/// How traffic divides at each vertex of any graph. Spraying counts links. Adaptive routing and cells follow
/// capacity, as far on as the ways stay apart: a way weighs what its narrowest hop can carry. A NIC knows
/// only its own ports and the receiver's.
class Forks {
public:
    Forks(const Network& network, NextHops& nextHops) : network_(network), nextHops_(nextHops) {}

    /// Empty when there is no path. Valid until the next call.
    std::span<const Way> find(VertexId at, GpuId to);

private:
    /// All the ways to one next vertex, followed hop by hop. Capacities are bytes a second.
    struct Branch {
        VertexId start = 0;
        double firstCapacity = 0;
        double leastCapacity = 0;
        double hopCapacity = 0;
        std::vector<VertexId> front;
    };

    void addWays(VertexId at, GpuId to, std::vector<Way>& ways);
    void narrowWays(GpuId to, bool seesOnlyLastHop);
    /// Moves a branch one hop on, and gives the number of links in that hop.
    double advance(Branch& branch, GpuId to);

    const Network& network_;
    NextHops& nextHops_;
    std::vector<Way> ways_;
    std::vector<Way> onward_;
    /// The narrowed weights towards `lastTarget_`, by a hash of the ways. Neighbours mostly have the same.
    std::unordered_map<std::uint64_t, std::vector<double>> narrowed_;
    GpuId lastTarget_ = noId;
};

} // namespace stallscope
