#include "core/fabric/bisection.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/push_relabel_max_flow.hpp>

#include <map>

namespace stallscope {
namespace {

/// Whole Mb/s, since the algorithm needs exact sums.
using Capacity = std::int64_t;
using Traits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;

struct Arc {
    Capacity capacity = 0;
    Capacity residual = 0;
    Traits::edge_descriptor reverse;
};

using FlowGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Arc>;

constexpr std::uint32_t sourceVertex = 0;
constexpr std::uint32_t sinkVertex = 1;

/// Each half of the GPUs becomes one vertex. In a generated Clos so do a pod's spines, and a copy's cores:
/// by symmetry that leaves the flow as it is, and the graph small.
std::uint32_t mergedVertex(const Fabric& fabric, VertexId id) {
    const Vertex& vertex = fabric.vertices()[id];
    if (vertex.tier == Tier::Gpu) {
        return id < fabric.gpuCount() / 2 ? sourceVertex : sinkVertex;
    }
    if (fabric.shape() && vertex.tier != Tier::Leaf) {
        const ClosShape& shape = *fabric.shape();
        const std::uint32_t together =
            shape.spinesPerPod * (vertex.tier == Tier::Core ? shape.coreUplinks : 1);
        id -= vertex.index % together;
    }
    return 2 + id - fabric.gpuCount();
}

void addArc(FlowGraph& graph, std::uint32_t from, std::uint32_t to, Capacity capacity) {
    const auto forward = add_edge(from, to, Arc{capacity}, graph).first;
    const auto backward = add_edge(to, from, Arc{}, graph).first;
    graph[forward].reverse = backward;
    graph[backward].reverse = forward;
}

} // namespace

DataRate bisectionBandwidth(const Fabric& fabric) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, Capacity> bundles;
    auto bundle = bundles.end();
    for (const Link& link : fabric.links()) {
        const std::pair ends(mergedVertex(fabric, link.lower), mergedVertex(fabric, link.upper));
        if (bundle == bundles.end() || bundle->first != ends) {
            bundle = bundles.try_emplace(ends).first;
        }
        bundle->second += std::llround(link.rate.gbps * 1e3);
    }
    FlowGraph graph(2 + fabric.vertices().size() - fabric.gpuCount());
    for (const auto& [ends, capacity] : bundles) {
        if (ends.first != ends.second) {
            addArc(graph, ends.first, ends.second, capacity);
            addArc(graph, ends.second, ends.first, capacity);
        }
    }
    const Capacity flow = boost::push_relabel_max_flow(
        graph, sourceVertex, sinkVertex, get(&Arc::capacity, graph), get(&Arc::residual, graph),
        get(&Arc::reverse, graph), get(boost::vertex_index, graph));
    return DataRate{static_cast<double>(flow) / 1e3};
}

} // namespace stallscope
