#pragma once

#include "core/lesson/lesson.h"
#include "ui/state/workspace.h"

#include <QAbstractButton>
#include <QAction>
#include <QPointer>
#include <QWidget>

namespace stallscope::ui {

/// Brings a view of the window forward and frames it, for as long as it lives.
class ViewPointer {
public:
    ViewPointer(Workspace& workspace, QWidget& window, View view);
    ~ViewPointer();
    ViewPointer(const ViewPointer&) = delete;
    ViewPointer& operator=(const ViewPointer&) = delete;

private:
    QPointer<QWidget> frame_;
    QPointer<QAction> enlarged_;
    QPointer<QAbstractButton> play_;
};

/// "the step time"
QString describe(View view);

} // namespace stallscope::ui
