#pragma once

#include "ui/widgets/result_page.h"

namespace stallscope::ui {

class FigureTable;

/// All jobs side by side, each against running alone. A click selects one.
class JobsPage : public ResultPage {
public:
    explicit JobsPage(Workspace& workspace);

protected:
    void refresh() override;

private:
    FigureTable* table_;
};

} // namespace stallscope::ui
