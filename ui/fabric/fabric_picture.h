#pragma once

#include "ui/fabric/fabric_view.h"
#include "ui/plot/picture.h"

namespace stallscope::ui {

Picture pictureOf(Scene scene, QSize size);
/// As it is on screen, with the caption and the legends around it. Valid while the view lives.
Picture pictureOf(FabricView& view);

} // namespace stallscope::ui
