#pragma once

#include <QScrollArea>

class QLabel;

namespace stallscope::ui {

/// Labels that wrap, one under another, and scroll where they outgrow their room.
QScrollArea* makeProseArea(const QString& name, const QList<QLabel*>& labels);

} // namespace stallscope::ui
