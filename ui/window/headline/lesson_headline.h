#pragma once

#include "ui/state/workspace.h"

#include <QWidget>

namespace stallscope::ui {

class FigureColumn;
class TextLabel;

/// In place of the headline: the few figures that a lesson's page is about, and how to read its picture.
class LessonHeadline : public QWidget {
public:
    explicit LessonHeadline(const Workspace& workspace);

private:
    void refresh();

    const Workspace& workspace_;
    std::vector<FigureColumn*> figures_;
    TextLabel* caption_;
};

} // namespace stallscope::ui
