#include "ui/fabric/scene/scene_builder.h"

#include "core/base/format.h"
#include "ui/fabric/model/element_text.h"
#include "ui/fabric/scene/scene_parts.h"
#include "ui/state/qt_text.h"

#include "ui/theme/magnification.h"
#include <algorithm>
#include <bit>
#include <cmath>

namespace stallscope::ui {
namespace {

constexpr double margin = 16;

QStringList notesOnTier(const SceneContext& context, Tier tier) {
    const RowView& view = context.projection.row(tier);
    const FabricSpec& spec = context.model.scenario.fabric;
    QStringList notes;
    if (tier == Tier::Gpu) {
        const QString nics = spec.nicsInNode() < spec.gpusInNode()
                                 ? ", " + toQString(formatCount(spec.nicsInNode(), "NIC"))
                                 : QString();
        notes << QString("%1 per node").arg(context.model.layout.largestNode) + nics;
        if (spec.gpusInDomain() > spec.gpusInNode()) {
            notes << QString("%1 on NVLink").arg(spec.gpusInDomain());
        }
    } else if (const int planes = chooseSwitches(spec).planes; tier == Tier::Leaf && planes > 1) {
        notes << QString("in %1 planes").arg(planes);
    }
    if (view.level > view.row->nodeLevel && view.largestGroup() > 1 &&
        (tier != Tier::Gpu || drawsBlocks(context))) {
        notes << toQString(formatCount(view.largestGroup())) + " in each box";
    }
    if (tier == Tier::Gpu && context.model.layout.hasRails && view.level > 0 && notes.size() < 3 &&
        !drawsShares(context) && spec.nicsInNode() == spec.gpusInNode()) {
        notes << "one row per rail";
    }
    return notes;
}

} // namespace

QRectF fabricArea(QSizeF size) {
    const double labels = QFontMetricsF(captionFont(true)).horizontalAdvance("131,072 GPUs") + 1.75 * margin;
    const double line = QFontMetricsF(captionFont()).height();
    return {labels, 10, std::max(size.width() - labels - margin, 50.0),
            std::max(size.height() - 12 - magnified(jobBarHeight) - line, 100.0)};
}

void SceneContext::captionIfRoom(QRectF area, std::initializer_list<QString> texts,
                                 const QColor& color) const {
    area.setLeft(std::max(area.left(), projection.area().left()));
    area.setRight(std::min(area.right(), projection.area().right()));
    for (const QString& text : texts) {
        if (metrics.horizontalAdvance(text) + 3 <= area.width()) {
            scene.captions.push_back({area, text, color});
            return;
        }
    }
}

double topOfNodeLabels(const SceneContext& context) {
    return context.projection.row(Tier::Gpu).bottom() +
           (context.model.jobOf.empty() ? 3 : magnified(jobBarHeight) + 1);
}

/// Pods are set apart by rules and named underneath, several together where they are narrow. So are
/// sites, with a stronger rule.
void addPods(const SceneContext& context) {
    const std::vector<std::uint32_t>& pods = context.model.layout.pods;
    if (pods.size() < 2) {
        return;
    }
    const RowView& gpus = context.projection.row(Tier::Gpu);
    const RowView& spines = context.projection.row(Tier::Spine);
    const RowView& highest = spines.groups.empty() || spines.row->shared ? gpus : spines;
    const double podWidth = gpus.scale / static_cast<double>(pods.size());
    const bool areSites = context.model.fabric->hasSites();
    const QString name = areSites ? "site" : "pod";
    const double room = context.metrics.horizontalAdvance(name + (podWidth > 56 ? " 00" : "s 000–000"));
    const std::size_t together = std::bit_ceil(static_cast<std::size_t>(std::ceil(room / podWidth)));
    const double line = context.metrics.height();
    for (std::size_t first = 0; first < pods.size(); first += together) {
        const std::size_t end = std::min(first + together, pods.size());
        const QRectF label(gpus.origin + static_cast<double>(first) * podWidth, topOfNodeLabels(context),
                           static_cast<double>(end - first) * podWidth, line);
        if (label.right() < 0 || label.left() > context.request.size.width()) {
            continue;
        }
        if (first > 0) {
            context.scene.shapes.push_back({{label.left(), highest.top, label.left(), label.bottom()},
                                            1,
                                            0,
                                            areSites ? context.theme.mutedText : context.theme.border});
        }
        const QString numbers = numberRange(pods[first], pods[end - 1]);
        context.captionIfRoom(label, {name + (end - first > 1 ? "s " : " ") + numbers, numbers},
                              context.theme.mutedText);
    }
}

void addTierLabels(const SceneContext& context) {
    const QRectF& area = context.projection.area();
    if (context.request.camera.zoom() > 1) {
        const QRectF gutter(-1, -1, area.left() - 2, context.request.size.height() + 2);
        context.scene.shapes.push_back(Shape::box(gutter, 0, context.theme.canvas));
    }
    const double line = context.metrics.height() + 1;
    for (const Tier tier : {Tier::Gpu, Tier::Leaf, Tier::Spine, Tier::Core}) {
        const RowView& view = context.projection.row(tier);
        if (view.row->size() == 0) {
            continue;
        }
        const QStringList notes = notesOnTier(context, tier);
        const double block = tier == Tier::Gpu ? line * static_cast<double>(notes.size() + 1) : line;
        QRectF place(margin, view.top + (view.height - block) / 2, area.left() - margin, line);
        const Qt::Alignment alignment = Qt::AlignLeft | Qt::AlignVCenter;
        context.scene.captions.push_back(
            {place, countInTier(tier, view.row->size()), context.theme.text, alignment, true});
        for (const QString& note : notes) {
            place.translate(0, line);
            context.scene.captions.push_back({place, note, context.theme.mutedText, alignment});
        }
    }
}

Scene buildScene(const FabricModel& model, const SceneRequest& request) {
    const Projection projection(model, request.camera, fabricArea(request.size), request.lineBudget);
    Scene scene;
    const SceneContext context{model, request, projection, currentTheme(), QFontMetricsF(captionFont()),
                               scene};
    scene.background = context.theme.canvas;
    addPods(context);
    addLinks(context);
    scene.stillShapes = scene.shapes.size();
    if (request.frame) {
        addMovingTraffic(context);
    }
    addGpus(context);
    for (const Tier tier : {Tier::Leaf, Tier::Spine, Tier::Core}) {
        addSwitches(context, tier);
    }
    addScaleUpDomains(context);
    addMarks(context);
    addTierLabels(context);
    return scene;
}

} // namespace stallscope::ui
