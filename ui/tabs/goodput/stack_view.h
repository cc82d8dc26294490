#pragma once

#include "ui/widgets/result_page.h"

namespace stallscope::ui {

class TextLabel;

/// What is sourced and what is assumed in the network stack that is nearest to the scenario.
class StackView : public ResultPage {
public:
    explicit StackView(Workspace& workspace);

protected:
    void refresh() override;

private:
    TextLabel* summary_;
    TextLabel* sourced_;
    TextLabel* assumed_;
};

} // namespace stallscope::ui
