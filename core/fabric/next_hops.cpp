#include "core/fabric/next_hops.h"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <map>

namespace stallscope {
namespace {

using SwitchGraph = boost::compressed_sparse_row_graph<boost::directedS>;
/// Links to the destination's nearest switch, by switch.
using Distances = std::vector<std::uint16_t>;

constexpr std::uint16_t unreachable = std::numeric_limits<std::uint16_t>::max();
/// Bounds the cache, which would otherwise grow to a table of all pairs.
constexpr std::size_t mostCachedDistances = 1U << 22U;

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

NextHop hopFrom(const Fabric& fabric, VertexId at, LinkId id) {
    const ChannelId channel = channelOf(id, fabric.links()[id].lower == at ? Direction::Up : Direction::Down);
    return {channel, fabric.headOf(channel)};
}

} // namespace

struct NextHops::Search {
    /// GPUs under the same switches share one search.
    const Distances& distancesTo(GpuId gpu);

    const Network& network;
    SwitchGraph switches;
    std::map<std::vector<std::size_t>, Distances> cache;
    GpuId lastGpu = noId;
    const Distances* lastDistances = nullptr;
    std::vector<NextHop> hops;
};

const Distances& NextHops::Search::distancesTo(GpuId gpu) {
    const Fabric& fabric = network.fabric();
    std::vector<std::size_t> homes;
    for (const LinkId link : fabric.linksAt(gpu)) {
        const VertexId home = hopFrom(fabric, gpu, link).next;
        if (network.capacityOf(link) > 0 && home >= fabric.gpuCount()) {
            homes.push_back(home - fabric.gpuCount());
        }
    }
    if (const auto known = cache.find(homes); known != cache.end()) {
        return known->second;
    }
    const std::size_t switchCount = num_vertices(switches);
    if (cache.size() * switchCount > mostCachedDistances) {
        cache.clear();
    }
    Distances distances(switchCount, unreachable);
    for (const std::size_t home : homes) {
        distances[home] = 0;
    }
    std::vector<boost::default_color_type> colours(switchCount, boost::white_color);
    boost::queue<std::size_t> queue;
    boost::breadth_first_visit(
        switches, homes.begin(), homes.end(), queue,
        boost::make_bfs_visitor(boost::record_distances(distances.data(), boost::on_tree_edge{})),
        colours.data());
    return cache.emplace(std::move(homes), std::move(distances)).first->second;
}

NextHops::NextHops(const Network& network) : search_(new Search{network, workingSwitchGraph(network)}) {}

NextHops::~NextHops() = default;

std::span<const NextHop> NextHops::find(VertexId at, GpuId to) {
    Search& search = *search_;
    if (search.lastGpu != to) {
        search.lastDistances = &search.distancesTo(to);
        search.lastGpu = to;
    }
    const Fabric& fabric = search.network.fabric();
    search.hops.clear();
    int nearest = unreachable - 1;
    for (const LinkId link : fabric.linksAt(at)) {
        const NextHop hop = hopFrom(fabric, at, link);
        if (search.network.capacityOf(link) == 0 || (hop.next < fabric.gpuCount() && hop.next != to)) {
            continue;
        }
        const int distance = hop.next == to ? -1 : (*search.lastDistances)[hop.next - fabric.gpuCount()];
        if (distance < nearest) {
            nearest = distance;
            search.hops.clear();
        }
        if (distance == nearest) {
            search.hops.push_back(hop);
        }
    }
    return search.hops;
}

} // namespace stallscope
