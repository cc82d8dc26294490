#include "core/base/format.h"
#include "ui/fabric/model/element_text.h"
#include "ui/fabric/scene/scene_parts.h"
#include "ui/state/qt_text.h"
#include "ui/theme/magnification.h"

namespace stallscope::ui {
namespace {

constexpr std::size_t maxDashedLinks = 48;
constexpr std::size_t maxCriticalGpus = 4;

bool isDown(FaultKind kind) {
    return kind == FaultKind::LinkDown || kind == FaultKind::SwitchDown;
}

/// Long dashes for a degraded link, and sparse dots for one that is down.
void addDashes(const SceneContext& context, LinkId link, FaultKind kind) {
    const QLineF line = exactLine(context, link);
    const QRectF& area = context.projection.area();
    if (line.x1() < area.left() || line.x1() > area.right()) {
        return;
    }
    const double dashes = std::clamp(std::round(line.length() / lineWidth(13)), 2.0, 80.0);
    const QColor color = isDown(kind) ? context.theme.mutedText
                                      : context.theme.loadColor(std::max(1.0F, context.model.heat[link]));
    context.scene.shapes.push_back({line, lineWidth(6.5), 0, context.theme.canvas});
    for (int dash = 0; dash < static_cast<int>(dashes); ++dash) {
        const QLineF piece(line.pointAt(dash / dashes),
                           line.pointAt((dash + (isDown(kind) ? 0.25 : 0.65)) / dashes));
        context.scene.shapes.push_back({piece, lineWidth(3), 0, color});
    }
    context.scene.targets.push_back({Target::Kind::Link, link, 1, noId, {line, 4, 0, color}});
}

QPointF placeOfFault(const SceneContext& context, const PlacedFault& fault) {
    if (fault.vertex != noId || !fault.gpus.empty()) {
        return placeOfVertex(context, fault.gpus.empty() ? fault.vertex : fault.gpus.front());
    }
    return exactLine(context, fault.links.front()).center();
}

/// Parallel cables are drawn as one line, so the tag says when only one of them has the fault.
QString tagOnPicture(const FabricModel& model, const PlacedFault& fault) {
    if (fault.vertex != noId || !fault.gpus.empty() || fault.links.size() != 1) {
        return faultTag(model, fault);
    }
    const Link& own = model.fabric->links()[fault.links.front()];
    const auto parallel = std::ranges::count_if(model.fabric->linksAt(own.lower), [&](LinkId link) {
        return model.fabric->links()[link].upper == own.upper;
    });
    return (parallel > 1 ? QString("1 of %1 cables: ").arg(parallel) : QString()) + faultTag(model, fault);
}

void tagFirstInView(const SceneContext& context, Tagger& tagger, std::span<const LinkId> links,
                    const QString& text) {
    const QRectF& area = context.projection.area();
    const auto first = std::ranges::find_if(
        links, [&](LinkId link) { return area.contains(exactLine(context, link).pointAt(0.6)); });
    if (first != links.end()) {
        tagger.add(exactLine(context, *first).pointAt(0.6), text, context.theme.text);
    }
}

/// These tags describe the whole run, so a replay leaves them out.
void tagCongestedLinks(const SceneContext& context, Tagger& tagger) {
    const LinkLoads& loads = *context.model.loads;
    tagFirstInView(context, tagger, loads.overflowing,
                   toQString("buffer overflows on " +
                             formatCount(static_cast<double>(loads.overflowing.size()), "link")));
    const std::string paused = formatCount(static_cast<double>(loads.paused.size()), "link");
    tagFirstInView(
        context, tagger, loads.paused,
        toQString((context.model.scenario.transport.credits ? "‖ credits run out on " : "‖ PFC pauses ") +
                  paused));
    // Fewer would not show in a thousand steps.
    if (const double replays = context.model.replays; replays >= 1e-3) {
        tagFirstInView(context, tagger, context.model.busiest,
                       toQString("link retry: " +
                                 (replays < 100 ? formatNumber(replays, 2) : formatLargeCount(replays)) +
                                 " replays per step in total"));
    }
}

void tagCriticalPath(const SceneContext& context, Tagger& tagger) {
    const HighlightedPath& path = *context.request.critical;
    const Fabric& fabric = *context.model.fabric;
    const auto inView = std::ranges::find_if(path.links, [&](LinkId link) {
        return context.projection.area().contains(exactLine(context, link).pointAt(0.25));
    });
    QString opening = "critical path: ";
    if (inView != path.links.end()) {
        tagger.add(exactLine(context, *inView).pointAt(0.25),
                   std::exchange(opening, {}) + toQString(fabric.linkName(*inView)), pathColor(context));
    }
    for (const GpuId gpu : path.gpus.first(std::min(path.gpus.size(), maxCriticalGpus))) {
        tagger.add(placeOfVertex(context, gpu),
                   std::exchange(opening, {}) + toQString(fabric.vertexName(gpu)), pathColor(context));
    }
}

void tagAnnotation(const SceneContext& context, Tagger& tagger, const Annotation& annotation) {
    const Fabric& fabric = *context.model.fabric;
    if (const std::optional<LinkId> link = fabric.findLink(annotation.element)) {
        tagger.add(exactLine(context, *link).pointAt(0.7), wrapped(annotation.text), context.theme.accent,
                   Tagger::Style::Callout);
    } else if (const std::optional<VertexId> vertex = fabric.findVertex(annotation.element)) {
        // There is more room above a leaf than below it.
        const RowView& leaves = context.projection.row(Tier::Leaf);
        const QPointF place = placeOfVertex(context, *vertex);
        tagger.add(fabric.vertices()[*vertex].tier == Tier::Leaf ? QPointF(place.x(), leaves.top) : place,
                   wrapped(annotation.text), context.theme.accent, Tagger::Style::Callout);
    }
}

} // namespace

QPointF placeOfVertex(const SceneContext& context, VertexId vertex) {
    const Tier tier = context.model.fabric->vertices()[vertex].tier;
    const RowView& view = context.projection.row(tier);
    const Slot slot = context.model.layout.slotOf[vertex];
    if (tier != Tier::Gpu) {
        return {view.x(slot), view.bottom() + context.metrics.height() / 2 + 2};
    }
    const auto cell = std::ranges::find_if(context.scene.targets, [&](const Target& target) {
        return target.kind == Target::Kind::Vertex && target.id == vertex && target.count == 1;
    });
    if (cell == context.scene.targets.end()) {
        return {view.x(slot), view.top + view.height / 2};
    }
    return view.level == 0 ? QPointF(view.x(slot), view.top) : cell->outline.axis.center();
}

void addMarks(const SceneContext& context) {
    std::size_t dashed = 0;
    for (const PlacedFault& fault : context.request.faults) {
        for (std::size_t at = 0; fault.vertex == noId && at < fault.links.size() && dashed < maxDashedLinks;
             ++at, ++dashed) {
            addDashes(context, fault.links[at], fault.spec.kind);
        }
    }
    if (context.request.critical) {
        addPathDots(context);
    }
    const QRectF& area = context.projection.area();
    Tagger tagger(
        context.scene, area,
        {QPointF(area.left(), 0), QPointF(context.request.size.width(), context.request.size.height())});
    for (const Tier tier : {Tier::Gpu, Tier::Leaf, Tier::Spine, Tier::Core}) {
        const RowView& row = context.projection.row(tier);
        tagger.avoid({0, row.top, context.request.size.width(),
                      tier == Tier::Gpu ? context.request.size.height() : row.height});
    }
    if (context.request.focus) {
        addLinkFocusMarks(context, tagger);
    }
    for (const Annotation& annotation : context.request.annotations) {
        tagAnnotation(context, tagger, annotation);
    }
    for (const PlacedFault& fault : context.request.faults) {
        tagger.add(placeOfFault(context, fault), tagOnPicture(context.model, fault),
                   isDown(fault.spec.kind) ? context.theme.error : context.theme.warning);
    }
    if (const std::span<const GpuId> node = context.request.selectedNode; !node.empty()) {
        tagger.add(placeOfVertex(context, node.back()),
                   QString("node%1").arg(context.model.fabric->vertices()[node.back()].node),
                   context.theme.accent);
    }
    if (context.request.frame) {
        addFrameMarks(context, tagger);
    }
    if (context.request.critical) {
        tagCriticalPath(context, tagger);
    }
    if (!context.model.replay && context.request.isOfFirstRun && !context.request.focus) {
        tagCongestedLinks(context, tagger);
    }
    tagger.finish();
}

} // namespace stallscope::ui
