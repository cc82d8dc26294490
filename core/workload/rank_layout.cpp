#include "core/workload/rank_layout.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace stallscope {
namespace {

/// For a fabric with no shape, whose nodes may differ in size.
std::uint32_t placeInNode(const Fabric& fabric, GpuId gpu) {
    GpuId first = gpu;
    while (first > 0 && fabric.vertices()[first - 1].node == fabric.vertices()[gpu].node) {
        --first;
    }
    return gpu - first;
}

std::uint32_t largestNodeOf(const Fabric& fabric, std::span<const GpuId> gpus) {
    std::uint32_t largest = 1;
    for (const GpuId gpu : gpus) {
        largest = std::max(largest, placeInNode(fabric, gpu) + 1);
    }
    return largest;
}

} // namespace

RankLayout::RankLayout(const Scenario& scenario, const Fabric& fabric, std::span<const GpuId> gpus)
    : rails_(fabric.shape() ? scenario.fabric.nicsInNode() : largestNodeOf(fabric, gpus)),
      nicsInDomain_(scenario.fabric.gpusInDomain() / scenario.fabric.gpusInNode() * rails_),
      relays_(scenario.fabric.pxn && rails_ > 1 && fabric.vertices().front().rail != noId),
      railsStandApart_(scenario.fabric.topology == Topology::RailOnly),
      rankAtNic_((fabric.vertices()[fabric.gpuCount() - 1].node + 1) * rails_ + nicsInDomain_, noId) {
    locations_.reserve(gpus.size());
    for (const GpuId gpu : gpus) {
        const std::uint32_t nic = fabric.shape()
                                      ? fabric.shape()->nicOf(gpu)
                                      : fabric.vertices()[gpu].node * rails_ + placeInNode(fabric, gpu);
        rankAtNic_[nic] = std::min(rankAtNic_[nic], ranks());
        locations_.push_back({nic / nicsInDomain_, nic, nic % rails_});
    }
}

Rank RankLayout::exitTowards(Rank from, std::uint32_t rail) const {
    const Location& location = locations_[from];
    if (!relays_ || location.rail == rail) {
        return from;
    }
    // The sender's own server first, then any other of its domain.
    Rank relay = rankAtNic_[location.nic - location.rail + rail];
    for (std::uint32_t nic = rail; relay == noId && nic < nicsInDomain_; nic += rails_) {
        relay = rankAtNic_[location.domain * nicsInDomain_ + nic];
    }
    return relay == noId ? from : relay;
}

Connection RankLayout::connectByRelay(Rank from, Rank to) const {
    const Connection direct{from, to, exitTowards(from, railOf(to)), to};
    // With no way between rails, any rail that the job has at both ends will do, the sender's own first.
    for (std::uint32_t step = 0; railsStandApart_ && railOf(direct.exit) != railOf(to) && step < rails_;
         ++step) {
        const std::uint32_t rail = (railOf(from) + step) % rails_;
        const Connection relayed{from, to, exitTowards(from, rail), exitTowards(to, rail)};
        if (railOf(relayed.exit) == railOf(relayed.entry)) {
            return relayed;
        }
    }
    return direct;
}

std::vector<Group> RankLayout::groups(std::span<const std::vector<Rank>> lists) const {
    std::vector<Group> ordered;
    for (const std::vector<Rank>& ranks : lists) {
        ordered.push_back(group(ranks));
    }
    return ordered;
}

Group RankLayout::group(std::span<const Rank> ranks) const {
    if (std::ranges::is_sorted(ranks, {}, [this](Rank rank) { return nodeOf(rank); })) {
        Group ordered{.ranks = {ranks.begin(), ranks.end()}, .nodeStart = {0}};
        for (std::uint32_t end = 1; end <= ranks.size(); ++end) {
            if (end == ranks.size() || nodeOf(ranks[end]) != nodeOf(ranks[end - 1])) {
                ordered.nodeStart.push_back(end);
            }
        }
        return ordered;
    }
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
