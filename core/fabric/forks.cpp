#include "core/fabric/forks.h"

#include "core/base/random.h"
#include "core/base/sorted_range.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace stallscope {

std::span<const Way> Forks::find(VertexId at, GpuId to) {
    ways_.clear();
    addWays(at, to, ways_);
    if (ways_.size() < 2 || !network_.followsCapacity() || network_.hashesFlows()) {
        return ways_;
    }
    if (std::exchange(lastTarget_, to) != to) {
        narrowed_.clear();
    }
    const bool isNic = at < network_.fabric().gpuCount();
    RandomKey key(isNic ? 1 : 0);
    for (const Way& way : ways_) {
        key = key / way.next / std::bit_cast<std::uint64_t>(way.weight) /
              static_cast<std::uint64_t>(network_.linksIn(way.channel));
    }
    std::vector<double>& weights = narrowed_[key.bits()];
    if (weights.empty()) {
        narrowWays(to, isNic);
        std::ranges::transform(ways_, std::back_inserter(weights), &Way::weight);
    }
    for (std::size_t index = 0; index < ways_.size(); ++index) {
        ways_[index].weight = weights[index];
    }
    return ways_;
}

void Forks::addWays(VertexId at, GpuId to, std::vector<Way>& ways) {
    const auto first = std::ssize(ways);
    for (const NextHop& hop : nextHops_.find(at, to)) {
        const ChannelId channel = network_.carrierOf(hop.channel);
        if (channel == hop.channel ||
            std::ranges::find(ways.begin() + first, ways.end(), channel, &Way::channel) == ways.end()) {
            ways.push_back(
                {channel, network_.standInFor(hop.next),
                 network_.followsCapacity() ? network_.capacities()[channel] : network_.linksIn(channel)});
        }
    }
}

void Forks::narrowWays(GpuId to, bool seesOnlyLastHop) {
    std::vector<Branch> branches;
    double firstLinks = 0;
    for (const Way& way : ways_) {
        auto branch = std::ranges::find(branches, way.next, &Branch::start);
        if (branch == branches.end()) {
            branch = branches.insert(branch, {.start = way.next, .front = {way.next}});
        }
        branch->leastCapacity = branch->firstCapacity += way.weight;
        firstLinks += network_.linksIn(way.channel);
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
            branch.leastCapacity = std::min(branch.leastCapacity, branch.hopCapacity / sharers);
        }
    }
    for (Way& way : ways_) {
        const Branch& branch = *std::ranges::find(branches, way.next, &Branch::start);
        way.weight *= branch.leastCapacity / branch.firstCapacity;
    }
}

double Forks::advance(Branch& branch, GpuId to) {
    onward_.clear();
    for (const VertexId vertex : branch.front) {
        addWays(vertex, to, onward_);
    }
    double links = 0;
    branch.hopCapacity = 0;
    branch.front.clear();
    for (const Way& way : onward_) {
        links += network_.linksIn(way.channel);
        branch.hopCapacity += way.weight;
        branch.front.push_back(way.next);
    }
    sortOutRepeats(branch.front);
    return links;
}

} // namespace stallscope
