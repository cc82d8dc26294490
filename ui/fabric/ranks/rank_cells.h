#pragma once

#include "core/trace/step_trace.h"
#include "ui/fabric/scene/scene.h"

namespace stallscope::ui {

/// Where the ranks of a collective go in a picture of its ring, tree or grid. Where they are too many,
/// several share a cell.
struct RankCells {
    std::vector<Shape> cells;
    /// By place in the order's ranks.
    std::vector<std::uint32_t> cellOf;
    /// Who passes data to whom.
    std::vector<QLineF> edges;
    /// "Data moves clockwise."
    QString hint;
    /// True for a tree, but not for a broadcast's chain, which is drawn as an open ring.
    bool branches = false;
};

RankCells layOutRanks(const RankOrder& order, const QRectF& area);

} // namespace stallscope::ui
