#pragma once

#include "core/workload/library/tuning.h"
#include "core/workload/rank_layout.h"

#include <vector>

/// The phases that collectives are made of. Groups of one rank send nothing.
namespace stallscope {

/// One of `parts` equal parts of a buffer, rounded up to a whole byte.
constexpr Bytes partOf(Bytes whole, std::int64_t parts) {
    return {divideRoundingUp(whole.count, parts)};
}

/// Rings as NCCL builds them: some for each NIC that every node has, each through all ranks, entering and
/// leaving every node on its own rail. A lap is n − 1 rounds; an all-reduce takes two.
Phase ringPhase(const RankLayout& layout, std::vector<Group> groups, Bytes size,
                const ChannelLayout& channels, std::uint32_t laps);

/// NCCL's double binary tree between nodes, once for each NIC. In an all-reduce data goes up and comes down
/// again; in a broadcast it goes from the first node to both roots, and down.
Phase treePhase(const RankLayout& layout, std::vector<Group> groups, Bytes size, const Tuning& tuning,
                bool reduces);

/// An all-reduce whose sums the fabric's switches do. The connections stand for the way up to them and down
/// again: each NIC, and each leaf for each of its rails, sends the data once and receives it once.
Phase sharpPhase(const RankLayout& layout, std::vector<Group> groups, Bytes size, const Tuning& tuning);
/// A broadcast along the rings.
Phase chainPhase(const RankLayout& layout, std::vector<Group> groups, Bytes size,
                 const ChannelLayout& channels);

/// For each node, the place among its ranks at which channels enter it: one for each NIC that every node has,
/// up to `most`. Rails that more nodes have are used first.
std::vector<std::vector<std::uint32_t>> channelEntries(const RankLayout& layout, const Group& group,
                                                       std::uint32_t most = noId);
/// A channel's hop from one node to the next, through the NIC of `head` if that is on the receiver's rail.
Connection channelHop(const RankLayout& layout, Rank from, Rank head, Rank to, std::uint32_t channelOnNic);

Phase allToAllPhase(const RankLayout& layout, std::vector<Group> groups, Bytes size);

/// Gathers single transfers into an exchange.
class ExchangeBuilder {
public:
    explicit ExchangeBuilder(const RankLayout& layout) : layout_(layout) {}

    void send(Rank from, Rank to, Bytes message, std::uint32_t channelOnNic = 0);
    Phase finish();

private:
    const RankLayout& layout_;
    Phase phase_;
};

} // namespace stallscope
