#pragma once

#include "ui/widgets/result_page.h"

class QLineEdit;
class QPushButton;

namespace stallscope::ui {

class BarList;
class RunStripChart;
class TextLabel;

/// Goodput, where the rest of the time goes, interruptions by cause, and one run.
class WholeRunView : public ResultPage {
public:
    explicit WholeRunView(Workspace& workspace);

protected:
    void refresh() override;

private:
    void setLength();

    TextLabel* sentence_;
    QPushButton* turnOn_;
    QLineEdit* days_;
    RunStripChart* strip_;
    BarList* causes_;
};

} // namespace stallscope::ui
