#include "core/fabric/routing/next_hop_groups.h"

#include "core/base/algorithms.h"
#include "core/base/random.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace stallscope {

std::span<const WeightedHop> NextHopGroups::find(VertexId at, GpuId to) {
    members_.clear();
    addHops(at, to, members_);
    if (members_.size() < 2 || !network_.followsCapacity() || network_.hashesFlows()) {
        return members_;
    }
    if (std::exchange(lastTarget_, to) != to) {
        narrowed_.clear();
    }
    const bool isNic = at < network_.fabric().gpuCount();
    RandomKey key(isNic ? 1 : 0);
    for (const WeightedHop& member : members_) {
        key = key / member.next / std::bit_cast<std::uint64_t>(member.weight) /
              static_cast<std::uint64_t>(network_.linksIn(member.port));
    }
    std::vector<double>& weights = narrowed_[key.bits()];
    if (weights.empty()) {
        limitWeights(to, isNic);
        std::ranges::transform(members_, std::back_inserter(weights), &WeightedHop::weight);
    }
    for (std::size_t index = 0; index < members_.size(); ++index) {
        members_[index].weight = weights[index];
    }
    return members_;
}

void NextHopGroups::addHops(VertexId at, GpuId to, std::vector<WeightedHop>& members) {
    const auto first = std::ssize(members);
    for (const NextHop& hop : nextHops_.find(at, to)) {
        const PortId port = network_.carrierOf(hop.port);
        if (port == hop.port || std::ranges::find(members.begin() + first, members.end(), port,
                                                  &WeightedHop::port) == members.end()) {
            members.push_back(
                {port, network_.representativeOf(hop.next),
                 network_.followsCapacity() ? network_.capacities()[port] : network_.linksIn(port)});
        }
    }
}

void NextHopGroups::limitWeights(GpuId to, bool seesOnlyLastHop) {
    std::vector<Branch> branches;
    double firstLinks = 0;
    for (const WeightedHop& member : members_) {
        auto branch = std::ranges::find(branches, member.next, &Branch::start);
        if (branch == branches.end()) {
            branch = branches.insert(branch, {.start = member.next, .front = {member.next}});
        }
        branch->minCapacity = branch->firstCapacity += member.weight;
        firstLinks += network_.linksIn(member.port);
    }
    // All are equally far from the target, so they meet there at the latest.
    while (std::ranges::adjacent_find(branches, std::not_equal_to{}, &Branch::front) != branches.end()) {
        double links = 0;
        for (Branch& branch : branches) {
            links += advance(branch, to);
        }
        if (seesOnlyLastHop && branches.front().front.front() != to) {
            continue;
        }
        // A hop with k times as many links as the first serves k such vertices, as a pod's core links do.
        const double sharers = std::max(1.0, links / firstLinks);
        for (Branch& branch : branches) {
            branch.minCapacity = std::min(branch.minCapacity, branch.hopCapacity / sharers);
        }
    }
    for (WeightedHop& member : members_) {
        const Branch& branch = *std::ranges::find(branches, member.next, &Branch::start);
        member.weight *= branch.minCapacity / branch.firstCapacity;
    }
}

double NextHopGroups::advance(Branch& branch, GpuId to) {
    onward_.clear();
    for (const VertexId vertex : branch.front) {
        addHops(vertex, to, onward_);
    }
    double links = 0;
    branch.hopCapacity = 0;
    branch.front.clear();
    for (const WeightedHop& member : onward_) {
        links += network_.linksIn(member.port);
        branch.hopCapacity += member.weight;
        branch.front.push_back(member.next);
    }
    sortUnique(branch.front);
    return links;
}

} // namespace stallscope
