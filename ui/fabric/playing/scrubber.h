#pragma once

#include "ui/state/workspace.h"
#include "ui/widgets/input_widgets.h"

namespace stallscope::ui {

/// The playhead's slider. Its track shows what the GPUs do over the whole step, and where packets drop.
class Scrubber : public DragSlider {
public:
    explicit Scrubber(Workspace& workspace);

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QRectF track() const;
    void paintTrack();

    Workspace& workspace_;
    QPixmap track_;
};

} // namespace stallscope::ui
