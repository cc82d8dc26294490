#include "ui/tabs/jobs/jobs_page.h"

#include "core/base/format.h"
#include "core/study/analysis/explanation.h"
#include "ui/theme/theme.h"
#include "ui/widgets/figure_table.h"

#include <QHBoxLayout>
#include <QHeaderView>
#include <QPixmap>

#include <algorithm>
#include <utility>

namespace stallscope::ui {
namespace {

struct JobCell {
    std::string text;
    /// Cells are sorted by this, and then by their text.
    double value = 0;
};

std::vector<JobCell> jobRow(const Result& result, std::size_t index) {
    const JobResult& job = result.jobs[index];
    const auto timeOr = [](bool known, double seconds) {
        return known ? JobCell{formatDuration(Seconds{seconds}), seconds} : JobCell{"–"};
    };
    const bool hasSteps = !job.stepTime.empty();
    const auto gpus = static_cast<double>(job.gpus.size());
    return {{job.name, static_cast<double>(index)},
            {formatCount(gpus), gpus},
            {job.stepName()},
            timeOr(hasSteps, job.stepTime.quantile(0.5)),
            timeOr(hasSteps, job.stepTime.quantile(0.99)),
            timeOr(hasSteps, job.meanStep.value),
            timeOr(hasSteps, job.meanStep.value / job.slowdownAgainstAlone),
            hasSteps ? JobCell{formatNumber(job.slowdownAgainstAlone) + "×", job.slowdownAgainstAlone}
                     : JobCell{"–"},
            timeOr(!job.jct.empty(), job.meanJct.value),
            {formatProbability({job.failedRuns.value}), job.failedRuns.value},
            {explain(result, index).paceSetter}};
}

} // namespace

JobsPage::JobsPage(Workspace& workspace)
    : ResultPage(workspace), table_(new FigureTable({tr("Job"), tr("GPUs"), tr("Time per"), tr("p50"),
                                                     tr("p99"), tr("Mean"), tr("Alone"), tr("Slowdown"),
                                                     tr("Mean JCT"), tr("Failed"), tr("Largest cost")})) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 4, 12, 0);
    row->addWidget(table_);
    table_->setFont(scaledFont(1.1));
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    QHeaderView* header = table_->header();
    header->setToolTip(tr("Click a heading to sort by it"));
    header->setSectionsClickable(true);
    header->setSortIndicatorShown(true);
    header->setSortIndicator(0, Qt::AscendingOrder);
    // The worst jobs come first.
    for (int column = 1; column < table_->columnCount(); ++column) {
        table_->headerItem()->setData(column, Qt::InitialSortOrderRole, Qt::DescendingOrder);
    }
    connect(header, &QHeaderView::sortIndicatorChanged, this, [this] {
        refresh();
        table_->scrollToTop();
    });
    connect(table_, &QTreeWidget::currentItemChanged, this, [this, &workspace](QTreeWidgetItem* item) {
        const int at = table_->indexOfTopLevelItem(item);
        if (at >= 0 && jobs_[at] < workspace.document.scenario().jobs.size()) {
            workspace.selection.select("jobs", {jobs_[at]});
        }
    });
}

void JobsPage::refresh() {
    const Result* result = workspace().runner.result().get();
    std::vector<std::vector<JobCell>> cells;
    jobs_.clear();
    for (std::size_t job = 0; result != nullptr && job < result->jobs.size(); ++job) {
        cells.push_back(jobRow(*result, job));
        jobs_.push_back(job);
    }
    const int column = table_->header()->sortIndicatorSection();
    const bool ascends = table_->header()->sortIndicatorOrder() == Qt::AscendingOrder;
    const auto keyOf = [&](std::size_t job) {
        return std::tie(cells[job][column].value, cells[job][column].text);
    };
    std::ranges::stable_sort(jobs_, [&](std::size_t left, std::size_t right) {
        return ascends ? keyOf(left) < keyOf(right) : keyOf(right) < keyOf(left);
    });
    FigureTable::Rows rows;
    for (const std::size_t job : jobs_) {
        std::ranges::transform(cells[job], std::back_inserter(rows.emplace_back()), &JobCell::text);
    }
    const QSignalBlocker blocker(table_);
    table_->setRows(rows, [&](int row) {
        QPixmap chip(12, 12);
        chip.fill(currentTheme().jobColor(static_cast<int>(jobs_[row])));
        return rows.size() > 1 ? chip : QPixmap();
    });
    // Each estimate may move the selected job to another row, and the table must not follow it.
    table_->setAutoScroll(std::exchange(shownJob_, workspace().selection.job()) !=
                          workspace().selection.job());
    table_->setCurrentItem(
        table_->topLevelItem(static_cast<int>(std::ranges::find(jobs_, shownJob_) - jobs_.begin())));
    table_->setAutoScroll(true);
    setEnabled(workspace().runner.isCurrent());
}

} // namespace stallscope::ui
