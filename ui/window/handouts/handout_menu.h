#pragma once

#include "ui/state/workspace.h"

class QMenu;
class QWidget;

namespace stallscope::ui {

/// Prints the lesson under way, or the whole workshop, as a worksheet, an answer key or slides.
QMenu* makeHandoutMenu(const Workspace& workspace, QWidget* window);

} // namespace stallscope::ui
