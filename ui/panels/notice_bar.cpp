#include "ui/panels/notice_bar.h"

#include "ui/theme/text_label.h"

#include <QHBoxLayout>
#include <QPushButton>

namespace stallscope::ui {

NoticeBar::NoticeBar() : text_(new TextLabel({}, Tone::Error)) {
    setBackgroundRole(QPalette::AlternateBase);
    setAutoFillBackground(true);
    text_->setObjectName("notice");
    text_->fitInto(2);
    auto* dismiss = new QPushButton(tr("Dismiss"));
    connect(dismiss, &QPushButton::clicked, this, &QWidget::hide);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(16, 6, 16, 6);
    row->addWidget(text_, 1);
    row->addWidget(dismiss);
    hide();
}

void NoticeBar::showProblem(const QString& message) {
    text_->setText(message);
    show();
}

} // namespace stallscope::ui
