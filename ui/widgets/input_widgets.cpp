#include "ui/widgets/input_widgets.h"

#include "ui/theme/theme.h"
#include "ui/widgets/text_label.h"

#include <QKeyEvent>
#include <QLabel>
#include <QVBoxLayout>
#include <QWheelEvent>

#include <algorithm>

namespace stallscope::ui {

DragSlider::DragSlider(int stops) : QSlider(Qt::Horizontal) {
    setRange(0, stops - 1);
    setPageStep(std::max(1, stops / 8));
    setFocusPolicy(Qt::StrongFocus);
}

void DragSlider::mousePressEvent(QMouseEvent* event) {
    if (event->buttons() == event->button()) {
        emit dragBegan();
    }
    QSlider::mousePressEvent(event);
}

void DragSlider::mouseReleaseEvent(QMouseEvent* event) {
    QSlider::mouseReleaseEvent(event);
    if (event->buttons() == Qt::NoButton) {
        emit dragEnded();
    }
}

void DragSlider::wheelEvent(QWheelEvent* event) {
    if (hasFocus()) {
        QSlider::wheelEvent(event);
    } else {
        event->ignore();
    }
}

ChoiceBox::ChoiceBox() {
    setFocusPolicy(Qt::StrongFocus);
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
}

void ChoiceBox::wheelEvent(QWheelEvent* event) {
    if (hasFocus()) {
        QComboBox::wheelEvent(event);
    } else {
        event->ignore();
    }
}

bool ValueField::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride && !isModified()) {
        const auto* key = static_cast<QKeyEvent*>(event);
        if (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) {
            return false;
        }
    }
    return QLineEdit::event(event);
}

QScrollArea* makeProseArea(const QString& name, const QList<QLabel*>& labels) {
    auto* words = new QWidget;
    auto* column = new QVBoxLayout(words);
    column->setContentsMargins({});
    column->setSpacing(3);
    for (QLabel* label : labels) {
        label->setWordWrap(true);
        column->addWidget(label);
    }
    column->addStretch();
    auto* area = new QScrollArea;
    area->setAccessibleName(name);
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setWidgetResizable(true);
    area->setWidget(words);
    words->setBackgroundRole(QPalette::Base);
    return area;
}

QWidget* makeInvitation(const QString& text, QWidget* button) {
    auto* hint = new TextLabel(text);
    hint->setFont(scaledFont(1.1));
    hint->setAlignment(Qt::AlignCenter);
    hint->fitInto(2);
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->addStretch();
    column->addWidget(hint);
    column->addWidget(button, 0, Qt::AlignCenter);
    column->addStretch();
    return page;
}

int pickerWidth(const QWidget& widget) {
    return widget.fontMetrics().horizontalAdvance("Llama 3 405B, changed") + 12;
}

} // namespace stallscope::ui
