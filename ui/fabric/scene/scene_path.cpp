#include "ui/fabric/scene/scene_parts.h"
#include "ui/theme/magnification.h"

#include <algorithm>
#include <cmath>

namespace stallscope::ui {
namespace {

/// More would be a tangle.
constexpr std::size_t maxCriticalLinks = 8;

std::vector<LinkId> highlightedLinks(const SceneContext& context) {
    const std::span<const LinkId> all = context.request.critical->links;
    const QRectF& area = context.projection.area();
    std::vector<LinkId> links;
    std::ranges::copy_if(all.first(std::min(all.size(), maxCriticalLinks)), std::back_inserter(links),
                         [&](LinkId link) {
                             const QLineF line = exactLine(context, link);
                             return std::max(line.x1(), line.x2()) >= area.left() &&
                                    std::min(line.x1(), line.x2()) <= area.right();
                         });
    return links;
}

} // namespace

QColor pathColor(const SceneContext& context) {
    return blend(context.theme.canvas, context.theme.text,
                 context.request.critical->isStale ? staleOpacity : 1);
}

void addPathLines(const SceneContext& context) {
    for (const LinkId link : highlightedLinks(context)) {
        const Shape line{exactLine(context, link), lineWidth(4), 0, pathColor(context)};
        context.scene.shapes.push_back({line.axis, lineWidth(8), 0, context.theme.canvas});
        context.scene.shapes.push_back(line);
        context.scene.targets.push_back({Target::Kind::Link, link, 1, noId, line});
    }
}

/// They have the link's colour, where that is of the same run.
void addPathDots(const SceneContext& context) {
    for (const LinkId link : highlightedLinks(context)) {
        const QLineF line = exactLine(context, link);
        const QColor core = context.request.isOfFirstRun ? context.theme.loadColor(context.model.heat[link])
                                                         : context.theme.canvas;
        const auto dots = static_cast<int>(std::clamp(std::round(line.length() / lineWidth(32)), 1.0, 40.0));
        for (int dot = 0; dot < dots; ++dot) {
            const QPointF at = line.pointAt((dot + 0.5) / dots);
            for (const auto& [radius, ink] :
                 {std::pair(lineWidth(5), pathColor(context)), std::pair(lineWidth(3), core)}) {
                context.scene.shapes.push_back(Shape::disc(at, radius, ink));
            }
        }
    }
}

} // namespace stallscope::ui
