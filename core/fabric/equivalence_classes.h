#pragma once

#include "core/fabric/fabric.h"

namespace stallscope {

/// The switches and links of any graph that no traffic between GPUs can tell apart, as long as it is spread
/// over all shortest paths. In a healthy Clos those are the spines of a pod, all cores, and the links between
/// two such sets. A switch with GPUs is in a class of its own.
struct EquivalenceClasses {
    /// By vertex: the first vertex of its equivalence class, and the size of that class.
    std::vector<VertexId> firstOf;
    std::vector<std::uint32_t> countOf;
    /// Each set of two or more working links.
    std::vector<std::vector<LinkId>> links;
};

/// `capacities` is by port. `losses` is by link, or empty.
EquivalenceClasses findEquivalenceClasses(const Fabric& fabric, std::span<const double> capacities,
                                          std::span<const double> losses);

} // namespace stallscope
