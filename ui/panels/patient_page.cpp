#include "ui/panels/patient_page.h"

#include <QEvent>

namespace stallscope::ui {

PatientPage::PatientPage(Workspace& workspace) : workspace_(workspace) {
    rest_.setSingleShot(true);
    rest_.setInterval(120);
    connect(&rest_, &QTimer::timeout, this, [this] {
        work();
        refresh();
    });
    connect(&workspace.document, &Document::scenarioChanged, this, &PatientPage::follow);
    connect(&workspace.document, &Document::dragEnded, this, &PatientPage::follow);
    connect(&workspace.selection, &Selection::indicesChanged, this, &PatientPage::follow);
}

void PatientPage::follow() {
    rest_.stop();
    if (isVisible()) {
        refresh();
        if (!workspace_.document.isDragging()) {
            rest_.start();
        }
    }
}

bool PatientPage::event(QEvent* event) {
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
