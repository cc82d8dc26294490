#include "ui/lessons/choice_button.h"

#include "ui/widgets/text_label.h"

#include <QHBoxLayout>
#include <QShortcut>

namespace stallscope::ui {

ChoiceButton::ChoiceButton(int number) : answer_(new TextLabel) {
    setObjectName(QString("option %1").arg(number));
    connect(new QShortcut(QKeySequence(QString::number(number)), this), &QShortcut::activated, this,
            &QPushButton::click);
    setToolTip(tr("Predict this (%1)").arg(number));
    setAutoDefault(true);
    QSizePolicy policy(QSizePolicy::Preferred, QSizePolicy::Minimum);
    policy.setHeightForWidth(true);
    setSizePolicy(policy);
    answer_->setWordWrap(true);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 6, 10, 6);
    row->setSpacing(10);
    row->addWidget(new TextLabel(QString::number(number), Tone::Accent));
    row->addWidget(answer_, 1);
}

void ChoiceButton::setAnswer(const QString& text) {
    answer_->setText(text);
    setAccessibleName(text);
}

QSize ChoiceButton::sizeHint() const {
    return layout()->sizeHint();
}

} // namespace stallscope::ui
