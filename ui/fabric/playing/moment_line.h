#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace stallscope::ui {

/// Who does what at the playhead, each with its colour on the fabric, and what the step's losses cost.
class MomentLine : public QWidget {
public:
    explicit MomentLine(const Workspace& workspace);

    QSize sizeHint() const override;

protected:
    void changeEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();

    const Workspace& workspace_;
    /// A part with no colour has no swatch.
    std::vector<std::pair<QColor, QString>> parts_;
    QString cost_;
};

} // namespace stallscope::ui
