#pragma once

#include "ui/panels/result_page.h"

namespace stallscope::ui {

class TimelinePage : public ResultPage {
public:
    explicit TimelinePage(Workspace& workspace) : ResultPage(workspace) {}

protected:
    void refresh() override {}
};

} // namespace stallscope::ui
