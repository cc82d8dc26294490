#pragma once

#include "ui/plot/picture.h"

#include <QWidget>

namespace stallscope::ui {

/// Any widget that draws data. Its context menu saves and copies it.
class Chart : public QWidget {
public:
    explicit Chart(const QString& name);

    /// As it is on screen. Valid while the chart lives.
    virtual Picture picture();

protected:
    bool event(QEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    QWidget* focusMark_;
};

} // namespace stallscope::ui
