#pragma once

#include "ui/state/workspace.h"

#include <functional>

class QAction;
class QMenu;
class QWidget;

/// What the main window takes from this folder.
namespace stallscope::ui {

/// Shows `controls`, or in their place the lesson under way.
QWidget* makeSidePanel(Workspace& workspace, QWidget* controls);
/// `mayDiscardEdits` is asked before a lesson replaces the open scenario.
QMenu* makeLessonsMenu(Workspace& workspace, QWidget* window, std::function<bool()> mayDiscardEdits);
/// Call it once all the window's panels exist.
QAction* makeGlossaryAction(QWidget* window);

} // namespace stallscope::ui
