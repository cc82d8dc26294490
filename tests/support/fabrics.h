#pragma once

#include "core/fabric/fabric.h"

#include <memory>

namespace stallscope::test {

/// No Clos: gpu0 is dual-homed, leaf0 has two cables to spine0, and leaf2 hangs off leaf1 by a 100G link.
///
///     spine0   spine1
///      ‖  \    /  |
///      ‖   ----   |
///     leaf0     leaf1 — leaf2
///      |   \    /  |      |
///     gpu1  gpu0  gpu2   gpu3
inline std::shared_ptr<const Fabric> irregularFabric() {
    std::vector<Vertex> vertices;
    for (std::uint32_t gpu = 0; gpu < 4; ++gpu) {
        vertices.push_back({.tier = Tier::Gpu, .index = gpu, .node = gpu});
    }
    vertices.insert(vertices.end(),
                    {{Tier::Leaf, 0}, {Tier::Leaf, 1}, {Tier::Leaf, 2}, {Tier::Spine, 0}, {Tier::Spine, 1}});
    const DataRate fast{400};
    return std::make_shared<const Fabric>(vertices, std::vector<Link>{{0, 4, 0, fast},
                                                                      {0, 5, 0, fast},
                                                                      {1, 4, 0, fast},
                                                                      {2, 5, 0, fast},
                                                                      {3, 6, 0, fast},
                                                                      {4, 7, 0, fast},
                                                                      {4, 7, 1, fast},
                                                                      {4, 8, 0, fast},
                                                                      {5, 7, 0, fast},
                                                                      {5, 8, 0, fast},
                                                                      {5, 6, 0, DataRate{100}}});
}

} // namespace stallscope::test
