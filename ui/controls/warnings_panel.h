#pragma once

#include "ui/state/workspace.h"

#include <QScrollArea>

namespace stallscope::ui {

class TextLabel;

/// The result's warnings in full. It takes no room when there are none.
class WarningsPanel : public QScrollArea {
public:
    explicit WarningsPanel(const Workspace& workspace);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void refresh();

    const Workspace& workspace_;
    TextLabel* text_;
};

} // namespace stallscope::ui
