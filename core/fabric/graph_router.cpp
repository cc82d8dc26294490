#include "core/fabric/router.h"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>

#include <algorithm>
#include <map>

namespace stallscope {
namespace {

using SwitchGraph = boost::compressed_sparse_row_graph<boost::directedS>;
/// Links to the destination's nearest switch, by switch.
using Distances = std::vector<std::uint16_t>;

constexpr std::uint16_t unreachable = std::numeric_limits<std::uint16_t>::max();
/// Bounds the cache, which would otherwise grow to a table of all pairs.
constexpr std::size_t mostCachedDistances = 1U << 22U;

struct Hop {
    ChannelId channel = 0;
    VertexId next = 0;
};

SwitchGraph workingSwitchGraph(const Network& network) {
    const Fabric& fabric = network.fabric();
    const VertexId first = fabric.gpuCount();
    std::vector<std::pair<std::size_t, std::size_t>> arcs;
    for (LinkId id = 0; id < fabric.links().size(); ++id) {
        const Link& link = fabric.links()[id];
        if (link.lower >= first && link.upper >= first && network.capacityOf(id) > 0) {
            arcs.emplace_back(link.lower - first, link.upper - first);
            arcs.emplace_back(link.upper - first, link.lower - first);
        }
    }
    return {boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), fabric.vertices().size() - first};
}

class GraphRouter final : public Router {
public:
    explicit GraphRouter(const Network& network)
        : network_(network), fabric_(network.fabric()), switches_(workingSwitchGraph(network)) {}

    std::optional<int> hashed(GpuId from, GpuId to, RandomKey key, int queuePairs,
                              std::vector<Share>& shares) override {
        const Distances& distances = distancesTo(to);
        const std::size_t first = shares.size();
        int links = 0;
        for (int queuePair = 0; queuePair < queuePairs; ++queuePair) {
            links = 0;
            for (VertexId at = from; at != to; ++links) {
                findNextHops(at, to, distances);
                if (hops_.empty()) {
                    return std::nullopt;
                }
                const Hop hop = pickHop(key / queuePair / at);
                addShare(shares, first, hop.channel, 1.0F / static_cast<float>(queuePairs));
                at = hop.next;
            }
        }
        return links;
    }

    std::optional<int> spread(GpuId from, GpuId to, std::vector<Share>& shares) override {
        const Distances& distances = distancesTo(to);
        std::map<VertexId, double> front{{from, 1.0}};
        int links = 0;
        for (; !front.contains(to); ++links) {
            std::map<VertexId, double> next;
            for (const auto& [at, part] : front) {
                findNextHops(at, to, distances);
                if (hops_.empty()) {
                    return std::nullopt;
                }
                double allWeights = 0;
                for (const Hop& hop : hops_) {
                    allWeights += weightOf(hop);
                }
                for (const Hop& hop : hops_) {
                    const double fraction = part * weightOf(hop) / allWeights;
                    shares.push_back({hop.channel, static_cast<float>(fraction)});
                    next[hop.next] += fraction;
                }
            }
            front = std::move(next);
        }
        return links;
    }

private:
    static void addShare(std::vector<Share>& shares, std::size_t first, ChannelId channel, float fraction) {
        const std::span own = std::span(shares).subspan(first);
        if (const auto found = std::ranges::find(own, channel, &Share::channel); found != own.end()) {
            found->fraction += fraction;
        } else {
            shares.push_back({channel, fraction});
        }
    }

    double weightOf(const Hop& hop) const {
        return network_.followsCapacity() ? network_.capacities()[hop.channel] : 1;
    }

    Hop pickHop(RandomKey key) {
        const auto count = static_cast<std::uint32_t>(hops_.size());
        if (network_.scheme() != RoutingScheme::Flowlet) {
            return hops_[key.below(count)];
        }
        return hops_[leastLoaded(network_, count, key, [&](std::uint32_t at) { return hops_[at].channel; })];
    }

    Hop hopFrom(VertexId at, LinkId id) const {
        const Link& link = fabric_.links()[id];
        return link.lower == at ? Hop{channelOf(id, Direction::Up), link.upper}
                                : Hop{channelOf(id, Direction::Down), link.lower};
    }

    /// GPUs under the same switches share one search.
    const Distances& distancesTo(GpuId gpu) {
        std::vector<std::size_t> homes;
        for (const LinkId link : fabric_.linksAt(gpu)) {
            const VertexId home = hopFrom(gpu, link).next;
            if (network_.capacityOf(link) > 0 && home >= fabric_.gpuCount()) {
                homes.push_back(home - fabric_.gpuCount());
            }
        }
        if (const auto known = cache_.find(homes); known != cache_.end()) {
            return known->second;
        }
        const std::size_t switchCount = num_vertices(switches_);
        if (cache_.size() * switchCount > mostCachedDistances) {
            cache_.clear();
        }
        Distances distances(switchCount, unreachable);
        for (const std::size_t home : homes) {
            distances[home] = 0;
        }
        std::vector<boost::default_color_type> colours(switchCount, boost::white_color);
        boost::queue<std::size_t> queue;
        boost::breadth_first_visit(
            switches_, homes.begin(), homes.end(), queue,
            boost::make_bfs_visitor(boost::record_distances(distances.data(), boost::on_tree_edge{})),
            colours.data());
        return cache_.emplace(std::move(homes), std::move(distances)).first->second;
    }

    void findNextHops(VertexId at, GpuId to, const Distances& distances) {
        hops_.clear();
        int nearest = unreachable - 1;
        for (const LinkId link : fabric_.linksAt(at)) {
            const Hop hop = hopFrom(at, link);
            if (network_.capacityOf(link) == 0 || (hop.next < fabric_.gpuCount() && hop.next != to)) {
                continue;
            }
            const int distance = hop.next == to ? -1 : distances[hop.next - fabric_.gpuCount()];
            if (distance < nearest) {
                nearest = distance;
                hops_.clear();
            }
            if (distance == nearest) {
                hops_.push_back(hop);
            }
        }
    }

    const Network& network_;
    const Fabric& fabric_;
    SwitchGraph switches_;
    std::map<std::vector<std::size_t>, Distances> cache_;
    std::vector<Hop> hops_;
};

} // namespace

std::unique_ptr<Router> makeGraphRouter(const Network& network) {
    return std::make_unique<GraphRouter>(network);
}

} // namespace stallscope
