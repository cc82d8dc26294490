#pragma once

#include <QPushButton>

namespace stallscope::ui {

class TextLabel;

/// One answer to a question, with its key. Its text wraps.
class ChoiceButton : public QPushButton {
public:
    explicit ChoiceButton(int number);

    void setAnswer(const QString& text);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override { return {1, 1}; }

private:
    TextLabel* answer_;
};

} // namespace stallscope::ui
