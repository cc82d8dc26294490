#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace stallscope::ui {

class FigureTable;
class TextLabel;

/// Both engines' answers for the selected job. It stands in for the headline while a check is on show, so
/// that the figures over the fabric are always those of the scenario that it draws.
class BothEnginesPanel : public QWidget {
public:
    explicit BothEnginesPanel(const Workspace& workspace);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* makeWords();
    void refresh();
    void fitToWidth();

    const Workspace& workspace_;
    FigureTable* table_;
    QWidget* words_ = nullptr;
    TextLabel* verdict_;
    TextLabel* scaleDown_;
    TextLabel* sentence_;
    TextLabel* warnings_;
};

} // namespace stallscope::ui
