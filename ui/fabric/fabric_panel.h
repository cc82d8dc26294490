#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QToolButton;

namespace stallscope::ui {

class FabricView;
class TextLabel;

/// The fabric under a strip with its legend, and its bill of materials or the selection's figures.
class FabricPanel : public QWidget {
public:
    explicit FabricPanel(Workspace& workspace);

    FabricView& view() const { return *view_; }

private:
    void refresh();

    const Workspace& workspace_;
    FabricView* view_;
    TextLabel* caption_;
    QToolButton* fit_;
};

} // namespace stallscope::ui
