#include "ui/panels/prose_area.h"

#include <QLabel>
#include <QVBoxLayout>

namespace stallscope::ui {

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

} // namespace stallscope::ui
