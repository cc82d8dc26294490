#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace stallscope::ui {

/// A control for every parameter: the main ones always in view, the rest in sections that fold away.
class ControlPanel : public QWidget {
public:
    explicit ControlPanel(Workspace& workspace);

    /// By their titles.
    QStringList openSections() const;
    void setOpenSections(const QStringList& titles);
};

} // namespace stallscope::ui
