#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace stallscope::ui {

/// Why the selected job is slow, and what to do about it, on four pages.
class DiagnosePage : public QWidget {
public:
    explicit DiagnosePage(Workspace& workspace);
};

} // namespace stallscope::ui
