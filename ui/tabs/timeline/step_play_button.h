#pragma once

#include "ui/state/workspace.h"

#include <QElapsedTimer>
#include <QTimer>
#include <QToolButton>

namespace stallscope::ui {

class TimelineChart;

/// While checked, plays the first run's steps in the timeline, one after another and in slow motion.
class StepPlayButton : public QToolButton {
public:
    StepPlayButton(Workspace& workspace, TimelineChart& chart);

protected:
    void hideEvent(QHideEvent* event) override;

private:
    void setPlaying(bool playing);
    void openNextStep();
    void advance();

    Workspace& workspace_;
    TimelineChart& chart_;
    std::size_t nextStep_ = 0;
    /// Invalid until the step that was opened has been traced.
    QElapsedTimer sinceStart_;
    bool hasOpened_ = false;
    QTimer ticker_;
};

} // namespace stallscope::ui
