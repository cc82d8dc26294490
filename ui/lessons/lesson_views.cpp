#include "ui/lessons/lesson_views.h"

#include <QMenu>

namespace stallscope::ui {

QWidget* makeSidePanel(Workspace& /*workspace*/, QWidget* controls) {
    return controls;
}

QMenu* makeLessonsMenu(Workspace& /*workspace*/, QWidget* window, std::function<bool()> /*mayDiscardEdits*/) {
    return new QMenu(QObject::tr("&Lessons"), window);
}

QAction* makeGlossaryAction(QWidget* window) {
    return new QAction(QObject::tr("&Glossary"), window);
}

} // namespace stallscope::ui
