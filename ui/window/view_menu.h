#pragma once

#include "ui/state/workspace.h"

#include <QMenu>

namespace stallscope::ui {

class FabricView;
class ResultTabs;

/// All that changes what is on show, and not the scenario.
class ViewMenu : public QMenu {
    Q_OBJECT

public:
    ViewMenu(Workspace& workspace, ResultTabs& tabs, FabricView& fabric, QWidget* window);

    /// Starts a check, unless one is running, and shows its tab.
    QAction* checkAction() const { return check_; }

private:
    void addTabActions(ResultTabs& tabs);
    void addAnimationMenu(FabricView& fabric);
    void addStepMenu();
    void addDiagnoseMenu();
    void addPacketsMenu();
    void addFabricMenu(FabricView& fabric);
    void addThemeAction();

    Workspace& workspace_;
    QAction* check_ = nullptr;
};

} // namespace stallscope::ui
