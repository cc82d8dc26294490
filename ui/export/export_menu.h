#pragma once

#include "ui/state/workspace.h"

#include <QMenu>

namespace stallscope::ui {

class FabricView;

/// Takes results out of the window.
class ExportMenu : public QMenu {
    Q_OBJECT

public:
    ExportMenu(Workspace& /*workspace*/, FabricView& /*fabric*/, QWidget* window)
        : QMenu(tr("E&xport"), window) {}

    /// Asks for a file, and writes the PDF report there.
    void askForReport() {}

signals:
    void failed(const QString& message);
};

} // namespace stallscope::ui
