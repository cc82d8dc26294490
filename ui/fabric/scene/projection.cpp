#include "ui/fabric/scene/projection.h"

#include "ui/theme/magnification.h"

#include <algorithm>
#include <cmath>

namespace stallscope::ui {
namespace {

/// In pixels.
constexpr double narrowestGroup = 13;
constexpr double narrowestSingleGpu = 20;
constexpr double roomyPitch = 48;
constexpr double tallestSwitch = 28;
constexpr double tallestNode = 104;
constexpr double widestGap = 260;

double zoomForRoom(const Row& row, double width) {
    return std::max(1.0, roomyPitch / (row.pitch * width));
}

double groupWidth(const RowView& view, int level) {
    const SlotRange group = view.row->groupOf(0, level);
    return group.end < view.row->size() ? view.x(group.end) - view.x(0) : view.scale;
}

/// The next level at which groups are in fact larger. Below a node that is the node itself.
int coarserLevel(const Row& row, int level) {
    return std::min(std::max(level + 1, row.nodeLevel), row.topLevel);
}

/// Lines that fan out sideways cost their length, and the near-vertical ones under a leaf almost nothing.
double lineCost(const RowView& lower, const RowView& upper, const std::vector<Bundle>& bundles,
                double width) {
    double cost = 0;
    for (const Bundle& bundle : bundles) {
        const double reach = std::abs(lower.x(bundle.lower) - upper.x(bundle.upper));
        cost += std::clamp(reach / (width / 8), 0.25, 1.0);
    }
    return cost;
}

} // namespace

Slot RowView::largestGroup() const {
    Slot largest = 1;
    for (const SlotRange& group : groups) {
        largest = std::max(largest, group.size());
    }
    return largest;
}

Projection::Projection(const FabricModel& model, const Camera& camera, const QRectF& area,
                       std::size_t lineBudget)
    : area_(area) {
    const double deepest = maxZoom(model.layout, area.width());
    for (std::size_t tier = 0; tier < tierCount; ++tier) {
        RowView& view = rows_[tier];
        view.row = &model.layout.rows[tier];
        if (view.row->size() == 0) {
            continue;
        }
        // A shared row zooms as late as it can, so that links from the part in view end on screen.
        const double lateZoom = camera.zoom() * zoomForRoom(*view.row, area.width()) / deepest;
        view.scale = area.width() * (view.row->shared ? std::max(1.0, lateZoom) : camera.zoom());
        view.origin = area.left() - camera.travel() * (view.scale - area.width());

        int level = 0;
        const double narrowestSingle = view.row->nodeLevel > 0 ? narrowestSingleGpu : narrowestGroup;
        if (view.pitch() < narrowestSingle) {
            do {
                level = coarserLevel(*view.row, level);
            } while (level < view.row->topLevel && groupWidth(view, level) < narrowestGroup);
        }
        setLevel(view, level);
    }
    meetBudget(model, lineBudget);
    stackRows(model.layout);
}

double Projection::maxZoom(const FabricLayout& layout, double width) {
    double zoom = 1;
    for (const Row& row : layout.rows) {
        zoom = std::max(zoom, zoomForRoom(row, width));
    }
    return zoom;
}

std::vector<Bundle> Projection::bundles(const LinkLayer& layer) const {
    const RowView& lower = row(layer.lower);
    const RowView& upper = row(layer.upper);
    std::vector<Bundle> joined;
    for (const Bundle& bundle : layer.from(lower.inView(), lower.level)) {
        if (!joined.empty() && joined.back().lower == bundle.lower &&
            upper.row->sameGroup(joined.back().upper, bundle.upper, upper.level)) {
            joined.back().absorb(bundle);
        } else {
            joined.push_back(bundle);
        }
    }
    return joined;
}

void Projection::stackRows(const FabricLayout& layout) {
    RowView& gpus = editRow(Tier::Gpu);
    const double switchHeight =
        std::round(std::clamp(area_.height() / 13, magnified(17), magnified(tallestSwitch)));
    const double columnHeight =
        std::min({area_.height() * 0.27, magnified(tallestNode), magnified(14.0 * layout.largestNode + 8)});
    gpus.height =
        std::round(gpus.level == 0 ? std::clamp(gpus.pitch(), magnified(28), magnified(56)) : columnHeight);

    const auto switchRows = static_cast<double>(
        std::count_if(rows_.begin() + 1, rows_.end(), [](const RowView& v) { return v.row->size() > 0; }));
    // The cables under a leaf need less room than a mesh does, unless they cross to reach their rails.
    const double firstGapShare = layout.hasRails || switchRows < 2 ? 0.8 : 0.35;
    const double shares = std::max(firstGapShare + switchRows - 1, firstGapShare);
    const double room = area_.height() - gpus.height - switchRows * switchHeight;
    const double gap = std::min(room / shares, magnified(widestGap));

    gpus.top = std::round(area_.bottom() - (room - gap * shares) / 2 - gpus.height);
    double below = gpus.top - gap * firstGapShare;
    for (std::size_t tier = 1; tier < tierCount; ++tier) {
        if (RowView& view = rows_[tier]; view.row->size() > 0) {
            view.height = switchHeight;
            view.top = std::round(below - switchHeight);
            below = view.top - gap;
        }
    }
}

void Projection::setLevel(RowView& view, int level) const {
    view.level = level;
    view.groups = view.row->groupsBetween((area_.left() - view.origin) / view.scale,
                                          (area_.right() - view.origin) / view.scale, level);
}

bool Projection::coarsen(RowView& view) const {
    if (view.level == view.row->topLevel) {
        return false;
    }
    setLevel(view, coarserLevel(*view.row, view.level));
    return true;
}

/// Halves the finer row of the costliest layer until the whole frame is within budget.
void Projection::meetBudget(const FabricModel& model, std::size_t lineBudget) {
    while (true) {
        double total = 0;
        double highest = 0;
        const LinkLayer* costliest = nullptr;
        for (const LinkLayer& layer : model.layers) {
            const double cost = lineCost(row(layer.lower), row(layer.upper), bundles(layer), area_.width());
            total += cost;
            if (cost > highest) {
                highest = cost;
                costliest = &layer;
            }
        }
        if (costliest == nullptr || total <= static_cast<double>(lineBudget)) {
            return;
        }
        RowView* finer = &editRow(costliest->lower);
        RowView* coarser = &editRow(costliest->upper);
        if (groupWidth(*coarser, coarser->level) < groupWidth(*finer, finer->level)) {
            std::swap(finer, coarser);
        }
        if (!coarsen(*finer) && !coarsen(*coarser)) {
            return;
        }
    }
}

} // namespace stallscope::ui
