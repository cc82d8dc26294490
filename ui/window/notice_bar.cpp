#include "ui/window/notice_bar.h"

#include <QHBoxLayout>
#include <QPushButton>

namespace stallscope::ui {

NoticeBar::NoticeBar()
    : text_(new TextLabel), button_(new QPushButton(tr("Dismiss"))), offer_(new QPushButton) {
    setBackgroundRole(QPalette::AlternateBase);
    setAutoFillBackground(true);
    text_->setObjectName("notice");
    text_->fitInto(2);
    button_->setObjectName("noticeButton");
    button_->setToolTip(tr("Close this notice, and cancel any work that it reports"));
    connect(button_, &QPushButton::clicked, this, [this] {
        hide();
        if (const std::function<void()> cancel = std::exchange(cancel_, {})) {
            cancel();
        }
    });
    offer_->setObjectName("noticeOffer");
    connect(offer_, &QPushButton::clicked, this, [this] {
        hide();
        accept_();
    });
    expiry_.setSingleShot(true);
    expiry_.setInterval(std::chrono::seconds(8));
    connect(&expiry_, &QTimer::timeout, this, &QWidget::hide);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(16, 2, 16, 2);
    row->addWidget(text_, 1);
    row->addWidget(offer_);
    row->addWidget(button_);
    hide();
}

void NoticeBar::showProblem(const QString& message) {
    say(message, Tone::Error);
}

void NoticeBar::showNews(const QString& message) {
    say(message, Tone::Normal);
    expiry_.start();
}

void NoticeBar::showOffer(const QString& message, const QString& button, std::function<void()> accept) {
    if (isHidden()) {
        say(message, Tone::Normal);
        accept_ = std::move(accept);
        offer_->setText(button);
        offer_->show();
    }
}

void NoticeBar::showProgress(const QString& message, std::function<void()> cancel) {
    say(message, Tone::Normal, std::move(cancel));
}

void NoticeBar::say(const QString& message, Tone tone, std::function<void()> cancel) {
    expiry_.stop();
    offer_->hide();
    cancel_ = std::move(cancel);
    text_->setText(message);
    text_->setTone(tone);
    button_->setText(cancel_ ? tr("Cancel") : tr("Dismiss"));
    show();
}

} // namespace stallscope::ui
