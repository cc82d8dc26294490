#pragma once

#include <QWidget>

namespace stallscope::ui {

class TextLabel;

/// Says what went wrong with a file, without standing in the way as a dialog would.
class NoticeBar : public QWidget {
public:
    NoticeBar();

    void showProblem(const QString& message);

private:
    TextLabel* text_;
};

} // namespace stallscope::ui
