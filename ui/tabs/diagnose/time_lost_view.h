#pragma once

#include "ui/widgets/hinted_page.h"

namespace stallscope::ui {

class BarList;

/// Time lost by cause, in GPU-hours and in money, with the price to set.
class TimeLostView : public HintedPage {
public:
    explicit TimeLostView(Workspace& workspace);

protected:
    void refresh() override;

private:
    BarList* causes_;
    TextLabel* basis_;
};

} // namespace stallscope::ui
