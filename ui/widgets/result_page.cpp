#include "ui/widgets/result_page.h"

#include <QEvent>

namespace stallscope::ui {

ResultPage::ResultPage(Workspace& workspace) : workspace_(workspace) {
    connect(&workspace.runner, &StudyRunner::changed, this, &ResultPage::refreshIfVisible);
    connect(&workspace.selection, &Selection::indicesChanged, this, &ResultPage::refreshIfVisible);
}

void ResultPage::refreshIfVisible() {
    if (isVisible()) {
        refresh();
    }
}

bool ResultPage::event(QEvent* event) {
    const bool handled = QWidget::event(event);
    const QEvent::Type type = event->type();
    if (type == QEvent::Show || type == QEvent::Resize || type == QEvent::PaletteChange) {
        refreshIfVisible();
    }
    return handled;
}

} // namespace stallscope::ui
