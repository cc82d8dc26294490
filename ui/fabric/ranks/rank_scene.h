#pragma once

#include "ui/fabric/scene/scene_builder.h"

namespace stallscope::ui {

/// The ranks of the collective that is under way, laid out as its algorithm sees them. The request has a
/// frame of that trace.
Scene buildRankScene(const StepTrace& trace, const Fabric& fabric, const SceneRequest& request);

} // namespace stallscope::ui
