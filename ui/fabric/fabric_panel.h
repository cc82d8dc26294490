#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QToolButton;

namespace stallscope::ui {

class FabricView;
class TextLabel;

/// The fabric between a strip with its legend and caption, and the playhead's controls.
class FabricPanel : public QWidget {
public:
    explicit FabricPanel(Workspace& workspace);

    FabricView& view() const { return *view_; }
    /// Leaves only the playhead's controls, for a view below that needs the room.
    void setCollapsed(bool collapsed);
    /// The view with the line under it that explains its colours.
    QRect pictureArea() const;
    /// The parts around the view that belong in a picture of it.
    QList<QWidget*> legends() const;

private:
    void refresh();

    const Workspace& workspace_;
    FabricView* view_;
    TextLabel* caption_;
    QToolButton* fit_;
    QToolButton* fabric_;
    QToolButton* ranks_;
    QWidget* strip_;
    QWidget* legend_;
    QWidget* moment_;
};

} // namespace stallscope::ui
