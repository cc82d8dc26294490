#pragma once

#include "ui/state/packets/replay.h"

#include <QWidget>

class QComboBox;

namespace stallscope::ui {

/// The lists of ports and flows that the charts can follow.
class ReplayBar : public QWidget {
public:
    explicit ReplayBar(Replay& replay);

private:
    void listPorts();
    void listFlows();
    void addFlows(bool crossingPort);

    Replay& replay_;
    QComboBox* ports_;
    QComboBox* flows_;
};

} // namespace stallscope::ui
