#pragma once

#include "ui/widgets/result_page.h"

namespace stallscope::ui {

class FigureTable;

/// The selected job's figures in full, with their intervals, and the busiest links.
class DetailsPage : public ResultPage {
public:
    explicit DetailsPage(Workspace& workspace);

protected:
    void refresh() override;

private:
    void markSelectedLink();

    FigureTable* estimates_;
    FigureTable* communication_;
    FigureTable* links_;
};

} // namespace stallscope::ui
