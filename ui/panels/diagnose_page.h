#pragma once

#include "ui/panels/result_page.h"

namespace stallscope::ui {

class DiagnosePage : public ResultPage {
public:
    explicit DiagnosePage(Workspace& workspace) : ResultPage(workspace) {}

protected:
    void refresh() override {}
};

} // namespace stallscope::ui
