#pragma once

#include "ui/widgets/view_switcher.h"

namespace stallscope::ui {

/// Why the selected job is slow, and what to do about it.
class DiagnosePage : public ViewSwitcher {
public:
    explicit DiagnosePage(Workspace& workspace);
};

} // namespace stallscope::ui
