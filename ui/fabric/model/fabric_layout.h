#pragma once

#include "core/fabric/fabric.h"

#include <array>
#include <cstdint>
#include <vector>

namespace stallscope::ui {

/// A vertex's place in its row, counted from the left.
using Slot = std::uint32_t;

struct SlotRange {
    Slot first = 0;
    Slot end = 0;

    Slot size() const { return end - first; }
    Slot last() const { return end - 1; }
    bool contains(Slot slot) const { return slot >= first && slot < end; }
};

/// The vertices of one tier, from left to right. Positions run from 0 to 1 across the whole fabric.
struct Row {
    std::vector<VertexId> vertices;
    std::vector<double> positions;
    /// Ascending. Dropping the lowest `level` bits gives a vertex's group at that level of detail. The bits
    /// are laid out so that groups grow into whole nodes, then leaves, then pods, and never straddle them.
    std::vector<std::uint64_t> codes;
    /// The least distance between neighbours.
    double pitch = 1;
    /// The level at which a group is one node. 0 for switches.
    int nodeLevel = 0;
    /// The level at which the whole row is one group.
    int topLevel = 0;
    /// True when the row serves the whole fabric and belongs to no part of it, as cores do.
    bool shared = false;

    Slot size() const { return static_cast<Slot>(vertices.size()); }
    bool sameGroup(Slot a, Slot b, int level) const { return codes[a] >> level == codes[b] >> level; }
    SlotRange groupOf(Slot slot, int level) const;
    /// The groups that reach into a span of positions.
    std::vector<SlotRange> groupsBetween(double left, double right, int level) const;
};

/// Where everything goes, worked out from the graph alone.
struct FabricLayout {
    explicit FabricLayout(const Fabric& fabric);

    const Row& row(Tier tier) const { return rows[static_cast<std::size_t>(tier)]; }

    std::array<Row, tierCount> rows;
    std::vector<Slot> slotOf; ///< by VertexId
    /// The ids of the pods, which are equally wide, from left to right.
    std::vector<std::uint32_t> pods;
    std::uint32_t largestNode = 1;
    /// The least distance between neighbouring nodes.
    double nodePitch = 1;
    bool hasRails = false;
};

} // namespace stallscope::ui
