#pragma once

#include "ui/panels/result_page.h"

namespace stallscope::ui {

class SweepPage : public ResultPage {
public:
    explicit SweepPage(Workspace& workspace) : ResultPage(workspace) {}

protected:
    void refresh() override {}
};

} // namespace stallscope::ui
