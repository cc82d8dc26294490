#include "ui/controls/warnings_panel.h"

#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text_label.h"

#include <algorithm>

namespace stallscope::ui {

WarningsPanel::WarningsPanel(const Workspace& workspace)
    : workspace_(workspace), text_(new TextLabel({}, Tone::Warning)) {
    setAccessibleName(tr("Warnings"));
    setFrameShape(NoFrame);
    setBackgroundRole(QPalette::Base);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    text_->setObjectName("warnings");
    text_->setFont(scaledFont(0.9));
    text_->setWordWrap(true);
    text_->setAlignment(Qt::AlignTop);
    text_->setContentsMargins(14, 8, 10, 8);
    setWidget(text_);
    workspace.watchResults(this, [this] { refresh(); });
}

void WarningsPanel::resizeEvent(QResizeEvent* event) {
    QScrollArea::resizeEvent(event);
    // Later, as the layout that resizes it is still at work.
    QMetaObject::invokeMethod(
        this, [this] { refresh(); }, Qt::QueuedConnection);
}

void WarningsPanel::refresh() {
    const std::shared_ptr<const Result>& result = workspace_.runner.result();
    const QStringList warnings = result ? warningLines(result->warnings) : QStringList();
    text_->setText(warnings.join("\n\n"));
    text_->setEnabled(workspace_.runner.isCurrent());
    if (parentWidget() != nullptr && !warnings.isEmpty()) {
        setFixedHeight(
            std::min(text_->heightForWidth(parentWidget()->width()), parentWidget()->height() / 4));
    }
    setVisible(parentWidget() != nullptr && !warnings.isEmpty());
}

} // namespace stallscope::ui
