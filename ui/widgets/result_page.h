#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace stallscope::ui {

/// A tab under the fabric. It does no work while another tab is in front.
class ResultPage : public QWidget {
protected:
    explicit ResultPage(Workspace& workspace);

    Workspace& workspace() const { return workspace_; }
    /// Called when there is something new to show, and when the page appears or changes size or theme.
    virtual void refresh() = 0;
    void refreshIfVisible();

    bool event(QEvent* event) override;

private:
    Workspace& workspace_;
};

} // namespace stallscope::ui
