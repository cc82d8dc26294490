#pragma once

#include <QWidget>

namespace stallscope::ui {

/// The colours of offered load, from idle past 100% to several times a link's rate.
class LoadLegend : public QWidget {
public:
    LoadLegend();

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace stallscope::ui
