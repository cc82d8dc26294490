#pragma once

#include "ui/plot/plot.h"
#include "ui/state/workspace.h"

#include <QWidget>

namespace stallscope::ui {

/// The selected port's queue, pauses and rate, over the burst that the time cursor is in.
class ReplayCharts : public QWidget {
public:
    explicit ReplayCharts(const Workspace& workspace);

protected:
    bool event(QEvent* event) override;

private:
    Plot* addPlot(const QString& name, int stretch);
    void rechart();
    void followCursor();

    const Replay& replay_;
    const Navigation& navigation_;
    Plot* queue_ = nullptr;
    Plot* events_ = nullptr;
    Plot* rate_ = nullptr;
    std::optional<Burst> charted_;
};

} // namespace stallscope::ui
