#pragma once

#include "ui/state/workspace.h"

#include <QMap>
#include <QTabWidget>

namespace stallscope::ui {

/// The pages under the fabric, in the order of `View`. The last five wait under More, and have a tab only
/// while they are in front.
class ResultTabs : public QTabWidget {
    Q_OBJECT

public:
    explicit ResultTabs(Workspace& workspace);

    /// Each brings its page to the front.
    const QList<QAction*>& mainActions() const { return mainActions_; }
    QMenu* moreMenu() const { return more_; }
    /// Checked while the pages are to have the fabric's room.
    QAction* enlargeAction() const { return enlarge_; }

    /// To the next tab on show, or with -1 the one before. It goes round.
    void step(int direction);
    /// What `Navigation::showNamed` takes to come back here.
    std::string_view nameOfFront() const;

private:
    void addPage(QWidget* page, const QString& title, const QString& help);
    void addCornerButtons();
    void bringForward(View view);
    void showOnlyUsedTabs();
    void followPuzzle();

    Workspace& workspace_;
    QList<QAction*> mainActions_;
    QMenu* more_;
    QAction* enlarge_;
    /// The page in front, for the tabs that have several.
    QMap<View, View> pageOfTab_{{View::Diagnose, View::Suspects}, {View::Goodput, View::WholeRun}};
};

} // namespace stallscope::ui
