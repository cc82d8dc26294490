#pragma once

#include "app/window/options.h"
#include "core/lesson/lesson.h"

namespace stallscope::ui {
class Document;
class FileMenu;
class MainWindow;
struct Workspace;
} // namespace stallscope::ui

namespace stallscope::window {

/// The one that `--lesson` names. Throws InputError.
std::shared_ptr<const Lesson> lessonOf(const Options& options);

/// Opens the scenario or lesson of the options, and the tab that they name or imply. Throws InputError.
void openAsAsked(ui::MainWindow& window, ui::Workspace& workspace, const Options& options);

/// Work is restored unasked only where it takes the place of nothing that was asked for.
void recoverWork(ui::FileMenu& menu, const ui::Document& document, const Options& options);

} // namespace stallscope::window
