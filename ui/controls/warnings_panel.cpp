#include "ui/controls/warnings_panel.h"

#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text_label.h"
#include "ui/widgets/text_panes.h"

#include <QBoxLayout>
#include <QPainter>
#include <QScrollArea>

namespace stallscope::ui {

WarningsPanel::WarningsPanel(const Workspace& workspace)
    : workspace_(workspace), popup_(new QWidget(this, Qt::Popup)), text_(new TextLabel) {
    setObjectName("warningLine");
    setAccessibleName(tr("Warnings"));
    setToolTip(tr("Click to read the warnings"));
    setCursor(Qt::PointingHandCursor);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    text_->setObjectName("warnings");
    text_->setContentsMargins(12, 10, 12, 10);
    QScrollArea* area = makeProseArea(tr("Warnings"), {text_});
    area->setFrameShape(QFrame::StyledPanel);
    // A scroll area ignores Esc and a click outside it, so it cannot be the popup itself.
    auto* layout = new QVBoxLayout(popup_);
    layout->setContentsMargins({});
    layout->addWidget(area);
    connect(this, &QPushButton::clicked, this, &WarningsPanel::open);
    workspace.watchResults(this, [this] { refresh(); });
}

void WarningsPanel::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = currentTheme();
    QPainter painter(this);
    painter.fillRect(rect(), blend(theme.canvas, theme.stragglers, hasFocus() ? 0.4 : 0.22));
    painter.setPen(workspace_.runner.isCurrent() ? theme.text : theme.mutedText);
    const QRect inside = rect().adjusted(14, 0, -10, 0);
    painter.drawText(inside, Qt::AlignVCenter | Qt::AlignRight, "▸");
    painter.drawText(inside, Qt::AlignVCenter,
                     fontMetrics().elidedText(accessibleDescription(), Qt::ElideRight,
                                              inside.width() - fontMetrics().height()));
}

void WarningsPanel::refresh() {
    const std::shared_ptr<const Result>& result = workspace_.runner.result();
    const QStringList warnings = result ? warningLines(result->warnings) : QStringList();
    text_->setText(warnings.join("\n\n"));
    setAccessibleDescription(
        warnings.size() > 1
            ? tr("⚠ %1 warnings: %2").arg(warnings.size()).arg(toQString(result->warnings.front()))
            : text_->text());
    setVisible(parentWidget() != nullptr && !warnings.isEmpty());
    update();
}

void WarningsPanel::open() {
    const int wide = width() * 3 / 2;
    popup_->resize(wide, std::min(text_->heightForWidth(wide - 2) + 8, window()->height() * 2 / 3));
    popup_->move(mapToGlobal(QPoint(0, -popup_->height())));
    popup_->show();
}

} // namespace stallscope::ui
