#pragma once

#include "ui/state/workspace.h"

#include <QMenu>

namespace stallscope::ui {

/// Adds a fault at a place of the fabric, or at random if the place is empty, and repairs those that are
/// there. As the menu of a `FabricView`, it also saves and copies that.
class FaultMenu : public QMenu {
public:
    FaultMenu(Workspace& workspace, const std::string& place, QWidget* parent);

private:
    void add(const FaultSpec& fault);
    void repair(std::size_t index);

    Workspace& workspace_;
};

} // namespace stallscope::ui
