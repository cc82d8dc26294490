#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QSplitter;

namespace stallscope::ui {

class FabricPanel;
class ResultTabs;

/// The headline over the fabric over the tabs. In a lesson it shows the page's figures and its one view.
class ResultsColumn : public QWidget {
public:
    explicit ResultsColumn(Workspace& workspace);

    FabricPanel& fabric() const { return *fabric_; }
    ResultTabs& tabs() const { return *tabs_; }
    QSplitter& splitter() const { return *splitter_; }
    /// True when nothing is being simulated any more. The fabric may still have to draw it.
    bool hasFinalResult() const;

private:
    QWidget* makeLowerPane();
    void arrange();

    Workspace& workspace_;
    QWidget* headline_;
    QWidget* comparison_;
    QWidget* lessonFigures_;
    QWidget* largeBar_;
    QSplitter* splitter_;
    FabricPanel* fabric_;
    ResultTabs* tabs_;
    QWidget* lower_;
};

} // namespace stallscope::ui
