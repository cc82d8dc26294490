#pragma once

#include "ui/state/workspace.h"

#include <QPushButton>

namespace stallscope::ui {

class TextLabel;

/// The result's warnings in one line, which opens to give them in full. It takes no room when there are none.
class WarningsPanel : public QPushButton {
public:
    explicit WarningsPanel(const Workspace& workspace);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();
    void open();

    const Workspace& workspace_;
    QWidget* popup_;
    TextLabel* text_;
};

} // namespace stallscope::ui
