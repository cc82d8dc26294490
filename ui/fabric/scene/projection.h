#pragma once

#include "ui/fabric/model/fabric_model.h"
#include "ui/fabric/scene/camera.h"

#include <QRectF>

#include <array>
#include <vector>

namespace stallscope::ui {

/// One row as it appears in a frame.
struct RowView {
    const Row* row = nullptr;
    double origin = 0; ///< the pixel of position 0
    double scale = 1;  ///< pixels across the whole row
    double top = 0;
    double height = 0;
    int level = 0;
    std::vector<SlotRange> groups; ///< those in view

    double x(Slot slot) const { return origin + row->positions[slot] * scale; }
    double centre(SlotRange group) const { return (x(group.first) + x(group.last())) / 2; }
    double bottom() const { return top + height; }
    /// Pixels between neighbouring vertices.
    double pitch() const { return row->pitch * scale; }
    SlotRange inView() const {
        return groups.empty() ? SlotRange{} : SlotRange{groups.front().first, groups.back().end};
    }
    Slot largestGroup() const;
};

/// Maps a fabric to pixels, and picks for each row the finest grouping that stays legible and keeps the
/// number of lines within a budget.
class Projection {
public:
    Projection(const FabricModel& model, const Camera& camera, const QRectF& area, std::size_t lineBudget);

    /// The zoom at which single GPUs and switches have all the room they need.
    static double maxZoom(const FabricLayout& layout, double width);

    const QRectF& area() const { return area_; }
    const RowView& row(Tier tier) const { return rows_[static_cast<std::size_t>(tier)]; }
    /// A layer's cables that start in view, bundled between the groups of its two rows.
    std::vector<Bundle> bundles(const LinkLayer& layer) const;

private:
    RowView& editRow(Tier tier) { return rows_[static_cast<std::size_t>(tier)]; }
    void stackRows(const FabricLayout& layout);
    void setLevel(RowView& view, int level) const;
    bool coarsen(RowView& view) const;
    void meetBudget(const FabricModel& model, std::size_t lineBudget);

    QRectF area_;
    std::array<RowView, tierCount> rows_;
};

} // namespace stallscope::ui
