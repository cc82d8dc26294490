#include "core/formats/fabric_graph.h"

#include "core/fabric/faults.h"
#include "core/run/impairments.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/graphml.hpp>
#include <boost/graph/graphviz.hpp>

namespace stallscope {
namespace {

struct GraphVertex {
    std::string name;
    std::string givenName;
    std::string tier;
    /// −1 where it has none.
    int node = 0;
    int pod = 0;
    int rail = 0;
};

struct GraphEdge {
    std::string name;
    double gbps = 0;
    double microseconds = 0;
};

using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, GraphVertex, GraphEdge>;

/// XML 1.0 has no way to write a control character, and Boost's DOT none for a last backslash.
std::string writableName(std::string_view name) {
    std::string text(name);
    std::ranges::replace_if(
        text, [](char letter) { return static_cast<unsigned char>(letter) < ' ' || letter == '\\'; }, ' ');
    return text;
}

Graph graphOf(Scenario scenario) {
    const Fabric fabric = buildFabric(scenario.fabric);
    // An import keeps slow and missing cables as faults, and its graph is to show what the file did.
    std::erase_if(scenario.faults,
                  [&](const FaultSpec& fault) { return !scenario.fabric.custom || isRandom(fault); });
    std::vector<double> health(fabric.links().size(), 1);
    for (const Impairment& impairment :
         impairmentsOf(placeFaults(fabric, scenario, RandomKey(0)), scenario)) {
        health[impairment.link] *= impairment.health;
    }
    Graph graph;
    for (VertexId id = 0; id < fabric.vertices().size(); ++id) {
        const Vertex& vertex = fabric.vertices()[id];
        add_vertex({fabric.vertexName(id), writableName(fabric.givenName(id)),
                    std::string(tierName(vertex.tier)), static_cast<int>(vertex.node),
                    static_cast<int>(vertex.pod), static_cast<int>(vertex.rail)},
                   graph);
    }
    for (LinkId id = 0; id < fabric.links().size(); ++id) {
        const Link& link = fabric.links()[id];
        if (health[id] > 0) {
            add_edge(link.lower, link.upper,
                     {fabric.linkName(id), link.rate.gbps * health[id], Microseconds{link.latency}.count()},
                     graph);
        }
    }
    return graph;
}

} // namespace

void writeFabricGraph(std::ostream& out, const Scenario& scenario, GraphFormat format) {
    Graph graph = graphOf(scenario);
    boost::dynamic_properties properties;
    properties.property("name", get(&GraphVertex::name, graph))
        .property("given_name", get(&GraphVertex::givenName, graph))
        .property("tier", get(&GraphVertex::tier, graph))
        .property("server", get(&GraphVertex::node, graph))
        .property("pod", get(&GraphVertex::pod, graph))
        .property("rail", get(&GraphVertex::rail, graph))
        .property("link", get(&GraphEdge::name, graph))
        .property("gbps", get(&GraphEdge::gbps, graph))
        .property("latency_us", get(&GraphEdge::microseconds, graph));
    if (format == GraphFormat::Dot) {
        boost::write_graphviz_dp(out, graph, properties, "name");
    } else {
        boost::write_graphml(out, graph, properties, true);
    }
}

} // namespace stallscope
