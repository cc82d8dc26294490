#pragma once

#include "core/base/ids.h"
#include "core/base/units.h"
#include "core/fabric/clos_shape.h"

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stallscope {

enum class Tier : std::uint8_t { Gpu, Leaf, Spine, Core };
constexpr std::size_t tierCount = 4;

struct Vertex {
    Tier tier = Tier::Gpu;
    std::uint32_t index = 0;    ///< within its tier: the 3 of "leaf3"
    std::uint32_t pod = noId;   ///< none for a core
    std::uint32_t rail = noId;  ///< for the GPUs and leaves of a fabric with rails
    std::uint32_t node = noId;  ///< for a GPU
    std::uint32_t plane = noId; ///< for a switch, where there are several planes
};

/// A cable. Both directions have the full rate.
struct Link {
    VertexId lower = 0;
    VertexId upper = 0;
    std::uint32_t cable = 0; ///< 0 for the first cable between these two ends, 1 for the second
    DataRate rate;
    /// The propagation delay, one way.
    Seconds latency{};
};

/// The scale-out network as a graph. Vertices are ordered by tier, so a GPU's id is its vertex.
class Fabric {
public:
    /// Any graph. `shape` is given for a generated Clos, and lets routing take shortcuts.
    Fabric(std::vector<Vertex> vertices, std::vector<Link> links, std::optional<ClosShape> shape = {},
           SharedFabric source = {});

    std::span<const Vertex> vertices() const { return vertices_; }
    std::span<const Link> links() const { return links_; }
    const std::optional<ClosShape>& shape() const { return shape_; }
    Seconds shortestLatency() const { return shortestLatency_; }
    Seconds longestLatency() const { return longestLatency_; }
    bool hasOneLatency() const { return shortestLatency_ == longestLatency_; }
    /// True where the pods are sites.
    bool hasSites() const { return shape_ && shape_->sites > 1; }

    std::uint32_t count(Tier tier) const {
        return tierStart_.at(static_cast<std::size_t>(tier) + 1) - vertexOf(tier, 0);
    }
    std::uint32_t gpuCount() const { return count(Tier::Gpu); }
    VertexId vertexOf(Tier tier, std::uint32_t index) const {
        return tierStart_.at(static_cast<std::size_t>(tier)) + index;
    }
    /// The vertices that a direction of a cable leads from and to.
    VertexId tailOf(PortId port) const { return headOf(reverseOf(port)); }
    VertexId headOf(PortId port) const {
        const Link& link = links_[linkOf(port)];
        return directionOf(port) == Direction::Up ? link.upper : link.lower;
    }
    /// The cables plugged into a vertex, in ascending order.
    std::span<const LinkId> linksAt(VertexId vertex) const {
        return std::span(ports_).subspan(portStart_[vertex], portStart_[vertex + 1] - portStart_[vertex]);
    }
    /// The GPU at whose vertex the cables of a GPU's NIC end: itself, unless the NIC is shared.
    GpuId nicOwner(GpuId gpu) const { return shape_ ? shape_->ownerOf(shape_->nicOf(gpu)) : gpu; }

    /// "gpu17", "leaf3"
    std::string vertexName(VertexId vertex) const;
    /// What a custom fabric calls a switch, or a GPU's node. Else empty.
    std::string_view givenName(VertexId vertex) const;
    /// "leaf3-spine1", and "leaf3-spine1#2" for the third cable between them.
    std::string linkName(LinkId link) const;
    /// "spine1 → leaf3", with the cable's number where the link's name has one.
    std::string portName(PortId port) const;
    std::optional<VertexId> findVertex(std::string_view name) const;
    std::optional<LinkId> findLink(std::string_view name) const;
    /// The GPUs of "node2". Empty when there is no such node.
    std::vector<GpuId> findNode(std::string_view name) const;

private:
    std::vector<Vertex> vertices_;
    std::vector<Link> links_;
    std::optional<ClosShape> shape_;
    SharedFabric source_;
    Seconds shortestLatency_{};
    Seconds longestLatency_{};
    std::array<VertexId, tierCount + 1> tierStart_{};
    std::vector<std::uint32_t> portStart_;
    std::vector<LinkId> ports_;
};

/// "gpu", "leaf", "spine", "core"
std::string_view tierName(Tier tier);

constexpr std::uint64_t maxCables = 2'000'000;

/// Throws InputError for a design with more cables than that.
Fabric buildClos(const FabricSpec& spec);
/// The spec must have a custom fabric.
Fabric buildCustom(const FabricSpec& spec);

inline Fabric buildFabric(const FabricSpec& spec) {
    return spec.custom ? buildCustom(spec) : buildClos(spec);
}

} // namespace stallscope
