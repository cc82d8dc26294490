#include "core/workload/rank_layout.h"

#include <numeric>
#include <unordered_map>

namespace stallscope {

RankLayout::RankLayout(const Scenario& scenario, const Fabric& fabric, std::span<const GpuId> gpus)
    : gpus_(gpus.begin(), gpus.end()), rankOfGpu_(fabric.gpuCount() + scenario.fabric.gpusPerNode, noId),
      gpusPerNode_(scenario.fabric.gpusPerNode), relays_(fabric.shape() && fabric.shape()->rails > 1) {
    for (Rank rank = 0; rank < gpus_.size(); ++rank) {
        rankOfGpu_[gpus_[rank]] = rank;
    }
}

Rank RankLayout::exitTowards(Rank from, std::uint32_t rail) const {
    const Rank relay = relays_ ? rankOfGpu_[nodeOf(from) * gpusPerNode_ + rail] : noId;
    return relay == noId ? from : relay;
}

Connection RankLayout::connect(Rank from, Rank to) const {
    if (nodeOf(from) == nodeOf(to)) {
        return {from, to};
    }
    return {from, to, relays_ ? exitTowards(from, railOf(to)) : from, to};
}

Group RankLayout::group(std::span<const Rank> ranks) const {
    std::unordered_map<std::uint32_t, std::uint32_t> placeOfNode;
    std::vector<std::uint32_t> places;
    Group group{.ranks = std::vector<Rank>(ranks.size()), .nodeStart = {0}};
    for (const Rank rank : ranks) {
        const auto [entry, isNew] = placeOfNode.try_emplace(nodeOf(rank), group.nodeCount());
        if (isNew) {
            group.nodeStart.push_back(0);
        }
        places.push_back(entry->second);
        ++group.nodeStart[entry->second + 1];
    }
    std::partial_sum(group.nodeStart.begin(), group.nodeStart.end(), group.nodeStart.begin());
    std::vector<std::uint32_t> next = group.nodeStart;
    for (std::size_t at = 0; at < ranks.size(); ++at) {
        group.ranks[next[places[at]]++] = ranks[at];
    }
    return group;
}

} // namespace stallscope
