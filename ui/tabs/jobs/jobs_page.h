#pragma once

#include "ui/widgets/result_page.h"

namespace stallscope::ui {

class FigureTable;

/// All jobs side by side, each against running alone. A click selects one, or sorts by a column.
class JobsPage : public ResultPage {
public:
    explicit JobsPage(Workspace& workspace);

protected:
    void refresh() override;

private:
    FigureTable* table_;
    /// By row.
    std::vector<std::size_t> jobs_;
    std::size_t shownJob_ = 0;
};

} // namespace stallscope::ui
