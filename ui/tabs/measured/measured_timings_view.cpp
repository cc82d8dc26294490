#include "ui/tabs/measured/measured_timings_view.h"

#include "core/base/format.h"
#include "core/imports/opened_file.h"
#include "ui/plot/rank_heat_map.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/figure_table.h"
#include "ui/widgets/input_widgets.h"
#include "ui/widgets/text_label.h"

#include <QBoxLayout>

namespace stallscope::ui {
namespace {

std::vector<std::string> tailRow(const std::string& name, const Distribution& seconds) {
    return {name, formatDuration(Seconds{seconds.mean()}), formatDuration(Seconds{seconds.quantile(0.5)}),
            formatDuration(Seconds{seconds.quantile(0.99)}), formatDuration(Seconds{seconds.max()})};
}

QString detailsOf(const MeasuredTimings& measured, std::optional<Rank> selected) {
    QStringList lines;
    const auto describe = [&](std::size_t rank) {
        return toQString(measured.names[rank] +
                         (measured.labels[rank].empty() ? "" : " (" + measured.labels[rank] + ")"));
    };
    if (selected) {
        lines << QObject::tr("Row %1 is %2.").arg(*selected).arg(describe(*selected));
    }
    for (const Suspect& suspect : measured.diagnosis.suspects) {
        lines << QObject::tr("%1 %2, and is behind all healthy ranks in %3 of steps.")
                     .arg(describe(std::ranges::find(measured.names, suspect.element) -
                                   measured.names.begin()),
                          toQString(suspect.evidence), toQString(formatPercent(suspect.share)));
    }
    for (const std::string& assumption : measured.assumptions) {
        lines << toQString(assumption);
    }
    lines << QObject::tr("The headline and the other tabs simulate a job like it, on the default fabric.");
    return lines.join('\n');
}

} // namespace

MeasuredTimingsView::MeasuredTimingsView(Workspace& workspace)
    : ResultPage(workspace), heatMap_(new RankHeatMap), measure_(new ChoiceBox),
      tail_(new FigureTable({tr("Compute"), tr("Mean"), tr("p50"), tr("p99"), tr("Max")})),
      summary_(new TextLabel), details_(new TextLabel({}, Tone::Muted)) {
    heatMap_->setObjectName("measuredHeatMap");
    measure_->setAccessibleName(tr("What the measured heat map shows"));
    measure_->setToolTip(tr("Which of each rank's times the heat map shows"));
    measure_->addItems({labelOf(RankMeasure::Compute), labelOf(RankMeasure::Send)});
    measure_->setMinimumWidth(fontMetrics().horizontalAdvance(labelOf(RankMeasure::Compute)) + 34);
    tail_->setTextScale(0.9);
    tail_->setFixedHeight(4 * tail_->fontMetrics().height());
    summary_->setObjectName("measuredSummary");
    summary_->setFont(scaledFont(1, QFont::DemiBold));
    details_->setFont(scaledFont(0.9));

    auto* figures = new QHBoxLayout;
    figures->addWidget(tail_, 1);
    figures->addWidget(measure_, 0, Qt::AlignTop);
    auto* side = new QVBoxLayout;
    side->addLayout(figures);
    side->addWidget(makeProseArea(tr("Timings summary"), {summary_, details_}), 1);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(8, 4, 14, 0);
    row->addWidget(heatMap_, 45);
    row->addLayout(side, 55);

    heatMap_->onPick([&workspace](const RankHeatMap::Cell& cell) { workspace.selectGpu(cell.rank); });
    connect(measure_, &QComboBox::activated, this, &MeasuredTimingsView::refreshIfVisible);
    connect(&workspace.selection, &Selection::elementChanged, this, &MeasuredTimingsView::refreshIfVisible);
    connect(&workspace.document, &Document::measurementsOpened, this, &MeasuredTimingsView::refreshIfVisible);
}

void MeasuredTimingsView::refresh() {
    const std::shared_ptr<const OpenedFile>& file = workspace().document.measurements();
    if (!file || !file->timings) {
        return;
    }
    const MeasuredTimings& measured = *file->timings;
    const std::optional<Rank> selected = workspace().selectedRank(measured.timings->gpus);
    measure_->setVisible(measured.hasCommunication);
    heatMap_->setTimings(measured.timings, measured.hasCommunication && measure_->currentIndex() > 0
                                               ? RankMeasure::Send
                                               : RankMeasure::Compute);
    heatMap_->setSelectedRank(selected);
    tail_->setRows({tailRow("Any rank", measured.rankTime), tailRow("Slowest rank", measured.slowestTime)});
    summary_->setText(toQString(measured.diagnosis.summary));
    details_->setText(detailsOf(measured, selected));
}

} // namespace stallscope::ui
