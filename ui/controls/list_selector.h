#pragma once

#include "core/scenario/parameters/lists.h"
#include "ui/state/workspace.h"

#include <QWidget>

class QComboBox;
class QToolButton;

namespace stallscope::ui {

/// Picks the element of a list, such as the job, that the controls below it edit. Adds and removes them.
class ListSelector : public QWidget {
public:
    ListSelector(Workspace& workspace, const ScenarioList& list);

private:
    std::size_t count() const;
    void select(std::size_t element);
    void add();
    void remove();
    void refresh();

    Workspace& workspace_;
    const ScenarioList& list_;
    QString noun_;
    QComboBox* elements_;
    QToolButton* add_;
    QToolButton* remove_;
};

} // namespace stallscope::ui
