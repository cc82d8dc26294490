#pragma once

#include "ui/widgets/notice_board.h"
#include "ui/widgets/text_label.h"

#include <QTimer>

class QPushButton;

namespace stallscope::ui {

/// One line of text and a button, hidden while there is nothing to say.
class NoticeBar : public NoticeBoard {
public:
    NoticeBar();

    void showProblem(const QString& message) override;
    void showNews(const QString& message) override;
    /// Stays until it is dismissed.
    void showLastingNews(const QString& message) { say(message, Tone::Normal); }
    /// With a second button. It gives way to any other notice.
    void showOffer(const QString& message, const QString& button, std::function<void()> accept);
    void showProgress(const QString& message, std::function<void()> cancel) override;

private:
    void say(const QString& message, Tone tone, std::function<void()> cancel = {});

    TextLabel* text_;
    QPushButton* button_;
    QPushButton* offer_;
    std::function<void()> cancel_;
    std::function<void()> accept_;
    QTimer expiry_;
};

} // namespace stallscope::ui
