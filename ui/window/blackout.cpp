#include "ui/window/blackout.h"

#include <QKeyEvent>

namespace stallscope::ui {

Blackout::Blackout(QMainWindow& window) : QWidget(&window), window_(window), focused_(window.focusWidget()) {
    setObjectName("blackout");
    setAccessibleName(tr("Blank screen. Any key brings the window back."));
    setPalette(QPalette(Qt::black));
    setAutoFillBackground(true);
    setCursor(Qt::BlankCursor);
    // Large enough for any screen that the window may come to fill meanwhile.
    resize(window.size().expandedTo({8192, 8192}));
}

void Blackout::cover(QMainWindow& window) {
    auto* blackout = new Blackout(window);
    blackout->show();
    blackout->setFocus();
    // The fabric has a native window, which no widget can cover.
    window.centralWidget()->hide();
}

bool Blackout::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride) {
        event->accept();
        return true;
    }
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::MouseButtonPress) {
        return QWidget::event(event);
    }
    if (event->type() != QEvent::KeyPress || !static_cast<QKeyEvent*>(event)->isAutoRepeat()) {
        lift();
    }
    return true;
}

void Blackout::lift() {
    window_.centralWidget()->show();
    if (focused_) {
        focused_->setFocus();
    } else {
        clearFocus();
    }
    hide();
    deleteLater();
}

} // namespace stallscope::ui
