#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

/// The controls of a puzzle.
namespace stallscope::ui {

/// The number that the whole room shares.
QWidget* makePuzzleNumberField(Workspace& workspace);
/// Names a suspect, which follows the selection, and repairs it.
QWidget* makeSuspectField(Workspace& workspace);

} // namespace stallscope::ui
