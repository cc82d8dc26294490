#pragma once

#include "ui/state/workspace.h"

#include <QStackedWidget>

namespace stallscope::ui {

class BenchmarkView;

/// Shows the view that fits the open measurements, or says how to get some.
class MeasuredPage : public QStackedWidget {
    Q_OBJECT

public:
    explicit MeasuredPage(Workspace& workspace);

    bool isSettled() const;

private:
    BenchmarkView* benchmark_;
};

} // namespace stallscope::ui
