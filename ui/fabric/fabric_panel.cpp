#include "ui/fabric/fabric_panel.h"

#include "ui/fabric/fabric_view.h"
#include "ui/fabric/job_legend.h"
#include "ui/fabric/load_legend.h"
#include "ui/state/qt_text.h"
#include "ui/widgets/text_label.h"

#include <QBoxLayout>
#include <QToolButton>

namespace stallscope::ui {

FabricPanel::FabricPanel(Workspace& workspace)
    : workspace_(workspace), view_(new FabricView(workspace)), caption_(new TextLabel),
      fit_(new QToolButton) {
    caption_->setObjectName("fabricCaption");
    caption_->setFont(captionFont());
    caption_->fitInto(2);
    fit_->setText(tr("Fit"));
    fit_->setAccessibleName(tr("Fit the whole fabric"));
    fit_->setToolTip(tr("Show the whole fabric (F). The wheel zooms and a drag pans."));
    connect(fit_, &QToolButton::clicked, view_, &FabricView::fit);

    auto* strip = new QHBoxLayout;
    strip->setContentsMargins(16, 2, 16, 0);
    strip->setSpacing(14);
    strip->addWidget(caption_, 1);
    strip->addWidget(new LoadLegend(workspace.replay));
    strip->addWidget(fit_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(strip);
    column->addWidget(view_, 1);
    column->addWidget(new JobLegend(workspace));
    connect(view_, &FabricView::viewChanged, this, &FabricPanel::refresh);
    workspace.watchResults(this, [this] { refresh(); });
}

void FabricPanel::refresh() {
    const QStringList selected = view_->describeSelection();
    const QString otherRun = view_->describeOtherRun();
    const QString subject = view_->describeReplay() + otherRun;
    if (!selected.isEmpty()) {
        caption_->setText((otherRun.isEmpty() ? "" : tr("In the first run: ")) + selected.join(" · "));
    } else if (!subject.isEmpty()) {
        caption_->setText(subject);
    } else if (const auto& result = workspace_.runner.result()) {
        caption_->setText(toQString(describeInventory(result->inventory, result->scenario.fabric)) + " · " +
                          toQString(choiceOf("routing.scheme", result->scenario.routing.scheme).label));
    }
    caption_->setTone(selected.isEmpty() && subject.isEmpty() ? Tone::Muted : Tone::Normal);
    caption_->setEnabled(workspace_.runner.isCurrent() || workspace_.replay.frameCount() > 0);
    fit_->setEnabled(view_->isZoomed());
}

} // namespace stallscope::ui
