#pragma once

#include "core/workload/rank_layout.h"

#include <vector>

/// The phases that collectives are made of. Groups of one rank send nothing.
namespace stallscope {

/// One of `parts` equal parts of a buffer, rounded up to a whole byte.
constexpr Bytes partOf(Bytes whole, std::int64_t parts) {
    return {divideRoundingUp(whole.count, parts)};
}

/// Rings as NCCL builds them: one for each NIC that every node has, each through all ranks, entering and
/// leaving every node on its own rail. A lap is n − 1 rounds; an all-reduce takes two.
Phase ringPhase(const RankLayout& layout, std::vector<Group> groups, Bytes size, std::uint32_t laps);

/// NCCL's double binary tree between nodes, once for each NIC. In an all-reduce data goes up and comes down
/// again; in a broadcast it goes from the first node to both roots, and down.
Phase treePhase(const RankLayout& layout, std::vector<Group> groups, Bytes size, Bytes chunk, bool reduces);
/// A broadcast along the rings.
Phase chainPhase(const RankLayout& layout, std::vector<Group> groups, Bytes size, Bytes chunk);

/// For each node, the place among its ranks at which each of NCCL's channels enters it: one channel for each
/// NIC that every node has. Rails that more nodes have are used first.
std::vector<std::vector<std::uint32_t>> channelEntries(const RankLayout& layout, const Group& group);
/// A channel's hop from one node to the next, through the NIC of `head` if that is on the receiver's rail.
Connection channelHop(const RankLayout& layout, Rank from, Rank head, Rank to);

Phase allToAllPhase(const RankLayout& layout, std::vector<Group> groups, Bytes size);

/// Gathers single transfers into an exchange.
class ExchangeBuilder {
public:
    explicit ExchangeBuilder(const RankLayout& layout) : layout_(layout) {}

    void send(Rank from, Rank to, Bytes message);
    Phase finish();

private:
    const RankLayout& layout_;
    Phase phase_;
};

} // namespace stallscope
