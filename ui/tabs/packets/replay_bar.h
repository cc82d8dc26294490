#pragma once

#include "ui/state/packets/replay.h"

#include <QWidget>

class QComboBox;
class QPushButton;
class QSlider;

namespace stallscope::ui {

class TextLabel;

/// Play and pause, speed, the time cursor, and the lists of ports and flows.
class ReplayBar : public QWidget {
public:
    explicit ReplayBar(Replay& replay);

private:
    QComboBox* makeSpeedBox();
    void showCursor();
    void listPorts();
    void listFlows();
    void addFlows(bool crossingPort);

    Replay& replay_;
    QPushButton* play_;
    QSlider* cursor_;
    TextLabel* time_;
    QComboBox* ports_;
    QComboBox* flows_;
};

} // namespace stallscope::ui
