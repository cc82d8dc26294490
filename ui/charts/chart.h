#pragma once

#include <QWidget>

namespace stallscope::ui {

/// Any widget that draws data.
class Chart : public QWidget {
public:
    explicit Chart(const QString& name);
};

} // namespace stallscope::ui
