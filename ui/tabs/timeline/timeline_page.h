#pragma once

#include "ui/tabs/timeline/timeline_rows.h"
#include "ui/widgets/result_page.h"

class QLayout;

namespace stallscope::ui {

class FigureTable;
class TextLabel;
class TimelineChart;

/// One step rank by rank, with its critical path in words. While it is in front, the fabric shows that path.
class TimelinePage : public ResultPage {
public:
    explicit TimelinePage(Workspace& workspace);

protected:
    void refresh() override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* makeZoom();
    void showPath();
    void showSelection();
    void selectStretch(const PathStretch& stretch);

    TimelineChart* chart_;
    FigureTable* path_;
    TextLabel* notes_;
    std::vector<PathStretch> stretches_;
};

} // namespace stallscope::ui
