#include "ui/widgets/debounced_page.h"

#include <QEvent>

namespace stallscope::ui {

DebouncedPage::DebouncedPage(Workspace& workspace) : workspace_(workspace) {
    rest_.setSingleShot(true);
    rest_.setInterval(120);
    connect(&rest_, &QTimer::timeout, this, [this] {
        work();
        refresh();
    });
    connect(&workspace.document, &Document::scenarioChanged, this, &DebouncedPage::follow);
    connect(&workspace.document, &Document::dragEnded, this, &DebouncedPage::follow);
    connect(&workspace.selection, &Selection::indicesChanged, this, &DebouncedPage::follow);
}

void DebouncedPage::follow() {
    rest_.stop();
    if (isVisible()) {
        refresh();
        if (!workspace_.document.isDragging()) {
            rest_.start();
        }
    }
}

bool DebouncedPage::event(QEvent* event) {
    const bool handled = QWidget::event(event);
    if (event->type() == QEvent::Show) {
        follow();
    } else if (event->type() == QEvent::Hide) {
        rest_.stop();
        pause();
    }
    return handled;
}

} // namespace stallscope::ui
