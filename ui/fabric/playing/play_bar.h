#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QComboBox;
class QToolButton;

namespace stallscope::ui {

class TextLabel;

/// The playhead's controls, and the choice of the step. The animation moves only while this is on screen.
class PlayBar : public QWidget {
public:
    explicit PlayBar(Workspace& workspace);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QComboBox* makeSpeedBox();
    void refresh();
    void showTime();

    Workspace& workspace_;
    QToolButton* play_;
    QToolButton* nextLoss_;
    QWidget* scrubber_;
    TextLabel* time_;
    QComboBox* steps_;
};

/// The choice is remembered for the next start.
void togglePlaying(Playhead& playhead);

/// Where the step has no loss, it opens one that has.
void goToNextLoss(Workspace& workspace);
bool canGoToNextLoss(const Workspace& workspace);

} // namespace stallscope::ui
