#pragma once

#include "ui/fabric/camera.h"
#include "ui/fabric/fabric_model.h"
#include "ui/fabric/scene.h"

#include <optional>

namespace stallscope::ui {

struct SceneRequest {
    QSizeF size;
    Camera camera;
    /// About how many long lines the renderer can draw in a frame.
    std::size_t lineBudget = 0;
    std::optional<VertexId> selectedVertex;
    std::optional<LinkId> selectedLink;
    std::span<const PlacedFault> faults;
    /// Of the flow that a replay follows.
    std::span<const ChannelId> path;
};

/// The part of a view that holds the fabric itself, inside the labels.
QRectF fabricArea(QSizeF size);

/// Takes time in step with what is drawn, whatever the size of the fabric.
Scene buildScene(const FabricModel& model, const SceneRequest& request);

} // namespace stallscope::ui
