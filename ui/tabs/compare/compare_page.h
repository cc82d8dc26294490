#pragma once

#include "ui/widgets/view_switcher.h"

namespace stallscope::ui {

/// What designs cost, and what they deliver.
class ComparePage : public ViewSwitcher {
public:
    explicit ComparePage(Workspace& workspace);
};

} // namespace stallscope::ui
