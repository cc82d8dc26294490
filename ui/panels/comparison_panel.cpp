#include "ui/panels/comparison_panel.h"

#include "core/study/engine_gap.h"
#include "core/study/explanation.h"
#include "ui/panels/figure_table.h"
#include "ui/state/qt_text.h"
#include "ui/theme/text_label.h"
#include "ui/theme/theme.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QScrollArea>

namespace stallscope::ui {
namespace {

/// Room for this many keeps the height the same for most checks.
constexpr int usualComparedRows = 6;

FigureTable::Rows comparedRows(const BothResults& results, std::size_t job) {
    const auto orDash = [](const std::string& figure) { return figure.empty() ? "–" : figure; };
    FigureTable::Rows rows;
    for (const ComparedFigure& figure : compareEngines(results, job)) {
        rows.push_back({figure.name, orDash(figure.flow), orDash(figure.packet), figure.difference});
    }
    return rows;
}

} // namespace

ComparisonPanel::ComparisonPanel(const Workspace& workspace)
    : workspace_(workspace),
      table_(new FigureTable({tr("Both engines"), tr("Flow"), tr("Packet"), tr("Difference")})),
      verdict_(new TextLabel), reduction_(new TextLabel({}, Tone::Muted)), sentence_(new TextLabel),
      warnings_(new TextLabel({}, Tone::Warning)) {
    setObjectName("comparison");
    table_->setFixedWidth(table_->fontMetrics().horizontalAdvance(
        tr("Stall probability      >99.99%      >99.99%      Difference      ")));
    table_->setToolTip(
        plainTooltip(tr("The difference is the flow engine's, as a share of the packet engine's "
                        "figure. Both play the same placements, faults, hashes and jitter.")));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(16, 6, 12, 2);
    row->setSpacing(20);
    row->addWidget(makeWords(), 1);
    row->addWidget(table_);
    connect(&workspace.replay, &Replay::checkChanged, this, &ComparisonPanel::refresh);
    connect(&workspace.selection, &Selection::indicesChanged, this, &ComparisonPanel::refresh);
}

QWidget* ComparisonPanel::makeWords() {
    verdict_->setObjectName("verdict");
    verdict_->setFont(scaledFont(1.2, QFont::DemiBold));
    sentence_->setObjectName("packetSentence");
    reduction_->setObjectName("reduction");
    warnings_->setObjectName("packetWarnings");
    reduction_->setFont(scaledFont(0.9));
    warnings_->setFont(scaledFont(0.9));
    auto* words = new QWidget;
    auto* column = new QVBoxLayout(words);
    column->setContentsMargins({});
    column->setSpacing(3);
    for (TextLabel* label : {verdict_, reduction_, sentence_, warnings_}) {
        label->setWordWrap(true);
        column->addWidget(label);
    }
    column->addStretch();
    auto* area = new QScrollArea;
    area->setAccessibleName(tr("The check in words"));
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setWidgetResizable(true);
    area->setWidget(words);
    words->setBackgroundRole(QPalette::Base);
    return area;
}

void ComparisonPanel::refresh() {
    const FinishedCheck* check = workspace_.replay.check().get();
    const std::size_t job = workspace_.selection.job();
    if (check == nullptr || job >= check->results.packet->jobs.size()) {
        return;
    }
    const Result& packet = *check->results.packet;
    verdict_->setText(toQString((packet.jobs.size() > 1 ? packet.jobs[job].name + ": " : "") +
                                engineVerdict(check->results, job)));
    reduction_->setText(check->reduction.changes.empty() ? tr("Both engines play the whole scenario.")
                                                         : toQString(check->reduction.statement()));
    sentence_->setText(tr("With packets: %1").arg(toQString(explain(packet, job).sentence)));
    QStringList warnings;
    for (const std::string& warning : packet.warnings) {
        // A failure is both the sentence and a warning.
        if (!sentence_->text().contains(toQString(warning))) {
            warnings << "⚠ " + toQString(warning);
        }
    }
    warnings_->setText(warnings.join('\n'));
    warnings_->setVisible(!warnings.isEmpty());
    table_->setRows(comparedRows(check->results, job));
    const QMargins margins = layout()->contentsMargins();
    setFixedHeight(margins.top() + table_->header()->sizeHint().height() + margins.bottom() + 2 +
                   std::max(usualComparedRows, table_->topLevelItemCount()) * table_->sizeHintForRow(0));
}

} // namespace stallscope::ui
