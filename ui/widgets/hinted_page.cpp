#include "ui/widgets/hinted_page.h"

#include "ui/theme/theme.h"
#include "ui/widgets/text_label.h"

#include <QStackedLayout>

namespace stallscope::ui {

HintedPage::HintedPage(Workspace& workspace, const QString& name)
    : ResultPage(workspace), stack_(new QStackedLayout(this)), body_(new QWidget), hint_(new TextLabel) {
    hint_->setObjectName(name + " hint");
    hint_->setFont(scaledFont(1.1));
    hint_->setAlignment(Qt::AlignCenter);
    hint_->setWordWrap(true);
    hint_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    stack_->addWidget(hint_);
    stack_->addWidget(body_);
}

void HintedPage::showHint(const QString& hint) {
    const bool isClosed = revealsPuzzles_ && workspace().document.hidesFaults();
    hint_->setText(
        isClosed ? tr("This would give the puzzle away. The Steps view and the fabric hold the evidence.")
                 : hint);
    stack_->setCurrentWidget(hint_->text().isEmpty() ? body_ : hint_);
}

QString HintedPage::hintWhileWaiting(const QString& waiting) const {
    return workspace().runner.error().isEmpty() ? waiting : tr("No result");
}

} // namespace stallscope::ui
