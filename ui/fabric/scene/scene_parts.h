#pragma once

#include "ui/fabric/scene/projection.h"
#include "ui/fabric/scene/scene_builder.h"
#include "ui/theme/theme.h"

#include <QFontMetricsF>

/// The passes that make up a scene. A new kind of mark is one more pass.
namespace stallscope::ui {

struct SceneContext {
    const FabricModel& model;
    const SceneRequest& request;
    const Projection& projection;
    const Theme& theme;
    QFontMetricsF metrics;
    Scene& scene;

    /// Adds the first of the texts that fits the part of `area` in view, if any does.
    void captionIfRoom(QRectF area, std::initializer_list<QString> texts, const QColor& color) const;
};

/// From the very vertices, even where those are drawn as part of a group.
QLineF exactLine(const SceneContext& context, LinkId id);
/// Text that reads on a colour.
QColor inkOn(const QColor& fill);

/// What the critical path is drawn in.
QColor pathColor(const SceneContext& context);

void addPods(const SceneContext& context);
void addLinks(const SceneContext& context);
/// The critical path is a string of beads, which no other link is. The beads go over a fault's dashes.
void addPathLines(const SceneContext& context);
void addPathDots(const SceneContext& context);
void addSwitches(const SceneContext& context, Tier tier);
void addGpus(const SceneContext& context);
void addScaleUpDomains(const SceneContext& context);
/// Faults, pauses, drops and the tags of the critical path.
void addMarks(const SceneContext& context);
void addTierLabels(const SceneContext& context);

} // namespace stallscope::ui
