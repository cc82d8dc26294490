#include "ui/plot/chart.h"

#include "ui/widgets/keyboard_focus.h"

#include <QContextMenuEvent>
#include <QMenu>
#include <QPainter>

namespace stallscope::ui {

Chart::Chart(const QString& name) : focusMark_(new QWidget(this)) {
    focusMark_->setBackgroundRole(QPalette::Highlight);
    focusMark_->setAutoFillBackground(true);
    focusMark_->hide();
    setAccessibleName(name);
    setFocusPolicy(Qt::StrongFocus);
}

Picture Chart::picture() {
    return {accessibleName(), size(), [this](QPainter& painter) {
                const WithoutFocus unmarked(*this);
                render(&painter, {}, {}, {});
            }};
}

bool Chart::event(QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::FocusIn || type == QEvent::FocusOut || type == QEvent::Resize) {
        focusMark_->setGeometry(1, 8, 3, height() - 16);
        focusMark_->setVisible(hasFocus());
        focusMark_->raise();
    }
    return QWidget::event(event);
}

void Chart::contextMenuEvent(QContextMenuEvent* event) {
    auto* menu = new QMenu(this);
    menu->setObjectName("chartMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    addPictureActions(*menu, *this, [this] { return picture(); });
    menu->popup(event->globalPos());
}

} // namespace stallscope::ui
