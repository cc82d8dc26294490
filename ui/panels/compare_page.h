#pragma once

#include "ui/panels/result_page.h"

namespace stallscope::ui {

class ComparePage : public ResultPage {
public:
    explicit ComparePage(Workspace& workspace) : ResultPage(workspace) {}

protected:
    void refresh() override {}
};

} // namespace stallscope::ui
