#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QProgressBar;
class QPushButton;

namespace stallscope::ui {

class FigureTable;
class Plot;
class TextLabel;

/// The design search. It starts when the page first appears, and when the requirements change. It does not
/// follow the scenario, since loading one of its designs changes that.
class SearchView : public QWidget {
public:
    explicit SearchView(Workspace& workspace);

protected:
    bool event(QEvent* event) override;

private:
    /// From the latest search's start while the open scenario is that or one of its designs.
    SearchQuestion question() const;
    /// Null where the latest search has no figures yet.
    const DesignSearch* found() const;
    std::optional<std::size_t> loadedDesign() const;
    void arrange();
    void followRequirements();
    void load(std::size_t design);
    void loadNearest(QPointF place);
    void addToShortlist();
    void refresh();
    void showStatus();
    void showTable(const DesignSearch& search);

    Workspace& workspace_;
    QPushButton* start_;
    QPushButton* add_;
    QProgressBar* progress_;
    TextLabel* status_;
    TextLabel* answer_;
    TextLabel* details_;
    Plot* plot_;
    FigureTable* table_;
    /// The design of each row.
    std::vector<std::size_t> rows_;
};

} // namespace stallscope::ui
