#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

class QLineEdit;
class QMenu;
class QToolButton;

namespace stallscope::ui {

enum class VariablesMenu { Hidden, Shown };

/// Edits the shortlist's requirements: the target, the workloads, and what a search may vary.
class RequirementsBar : public QWidget {
public:
    RequirementsBar(Workspace& workspace, VariablesMenu variables);

private:
    const Requirements& requirements() const { return workspace_.document.shortlist().value().requirements; }
    void change(const QString& description, const std::function<void(Requirements&)>& edit);
    void readTarget();
    void listWorkloads(QMenu& menu);
    void listVariables(QMenu& menu);
    void showValues();

    Workspace& workspace_;
    QLineEdit* target_;
    QToolButton* workloads_;
    QToolButton* variables_;
};

} // namespace stallscope::ui
