#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace stallscope::ui {

/// Three modes: curves, a map, and the loss budget.
class SweepPage : public QWidget {
public:
    explicit SweepPage(Workspace& workspace);
};

} // namespace stallscope::ui
