#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QBoxLayout;
class QStackedWidget;

namespace stallscope::ui {

/// A tab with several pages, and a column of buttons that bring each forward.
class ViewSwitcher : public QWidget {
protected:
    explicit ViewSwitcher(Workspace& workspace);

    /// Gives its button. The first page starts in front.
    QWidget* addView(View view, QWidget* page, const QString& name, const QString& help);

private:
    Workspace& workspace_;
    QStackedWidget* pages_;
    QBoxLayout* choices_;
};

} // namespace stallscope::ui
