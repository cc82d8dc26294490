#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/fabric/fabric.h"

namespace stallscope {
namespace {

std::vector<Vertex> closVertices(const ClosShape& shape) {
    std::vector<Vertex> vertices;
    vertices.reserve(shape.gpus + shape.leaves + shape.spines() + shape.cores());
    const bool hasRails = shape.rails > 0;
    const auto addSwitch = [&](Tier tier, std::uint32_t index, std::uint32_t pod, std::uint32_t place) {
        const bool isOnRail = hasRails && (tier == Tier::Leaf || shape.copies > shape.planes);
        vertices.push_back({.tier = tier,
                            .index = index,
                            .pod = pod,
                            .rail = isOnRail ? place / shape.planes % shape.nicsPerNode : noId,
                            .plane = shape.planes > 1 ? place % shape.planes : noId});
    };
    for (GpuId gpu = 0; gpu < shape.gpus; ++gpu) {
        vertices.push_back({Tier::Gpu, gpu, shape.podOf(shape.leafOf(gpu)) / shape.copies,
                            hasRails ? shape.railOf(gpu) : noId, shape.nodeOf(gpu)});
    }
    for (std::uint32_t leaf = 0; leaf < shape.leaves; ++leaf) {
        addSwitch(Tier::Leaf, leaf, shape.podOf(leaf) / shape.copies, leaf);
    }
    for (std::uint32_t spine = 0; spine < shape.spines(); ++spine) {
        addSwitch(Tier::Spine, spine, spine / shape.spinesPerPod / shape.copies, spine / shape.spinesPerPod);
    }
    for (std::uint32_t core = 0; core < shape.cores(); ++core) {
        addSwitch(Tier::Core, core, noId, core / shape.coresPerCopy);
    }
    return vertices;
}

/// In the order that ClosShape numbers them.
std::vector<Link> closLinks(const ClosShape& shape, DataRate rate, Seconds latency) {
    const VertexId firstLeaf = shape.gpus;
    const VertexId firstSpine = firstLeaf + shape.leaves;
    const VertexId firstCore = firstSpine + shape.spines();
    const std::uint32_t spines = shape.spinesPerPod;
    std::vector<Link> links;
    links.reserve(shape.linkCount());
    for (std::uint32_t nic = 0; nic < shape.nics; ++nic) {
        const GpuId owner = shape.ownerOf(nic);
        for (std::uint32_t plane = 0; plane < shape.planes; ++plane) {
            links.push_back({owner, firstLeaf + shape.leafOf(owner, plane), 0, rate, latency});
        }
    }
    for (std::uint32_t leaf = 0; leaf < shape.leaves; ++leaf) {
        for (std::uint32_t uplink = 0; uplink < shape.uplinks; ++uplink) {
            links.push_back({firstLeaf + leaf, firstSpine + shape.podOf(leaf) * spines + uplink % spines,
                             uplink / spines, rate, latency});
        }
    }
    for (std::uint32_t pod = 0; pod < shape.pods && shape.coreUplinks > 0; ++pod) {
        for (std::uint32_t uplink = 0; uplink < shape.uplinks; ++uplink) {
            const std::uint32_t spine = uplink % spines;
            const std::uint32_t cores = shape.coresAbove(spine);
            const VertexId group =
                firstCore + pod % shape.copies * shape.coresPerCopy + shape.firstCoreAbove(spine);
            for (std::uint32_t up = 0; up < shape.coreUplinks; ++up) {
                links.push_back({firstSpine + pod * spines + spine, group + up % cores,
                                 uplink / spines + up / cores * shape.cablesTo(spine), shape.coreRate,
                                 shape.coreLatency});
            }
        }
    }
    return links;
}

} // namespace

Fabric buildClos(const FabricSpec& spec) {
    const ClosShape shape(spec);
    if (shape.linkCount() > maxCables) {
        throw InputError("fabric", "the design has " + formatCount(static_cast<double>(shape.linkCount())) +
                                       " cables, over the limit of " + formatCount(maxCables) +
                                       (shape.sites > 1 && spec.siteRate ? "; lower fabric.site_gbps"
                                                                         : "; raise the oversubscription"));
    }
    return {closVertices(shape), closLinks(shape, chooseSwitches(spec).cableRate, spec.linkLatency), shape};
}

} // namespace stallscope
