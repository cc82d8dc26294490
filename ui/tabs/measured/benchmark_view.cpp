#include "ui/tabs/measured/benchmark_view.h"

#include "core/base/format.h"
#include "core/imports/benchmark/benchmark_health.h"
#include "core/imports/opened_file.h"
#include "ui/state/qt_text.h"
#include "ui/tabs/measured/benchmark_plot.h"
#include "ui/widgets/input_widgets.h"
#include "ui/widgets/text_label.h"
#include "ui/widgets/text_panes.h"

#include <QBoxLayout>
#include <QPushButton>

namespace stallscope::ui {

BenchmarkView::BenchmarkView(Workspace& workspace)
    : ResultPage(workspace), plot_(new Plot(tr("Bus bandwidth"))), tables_(new ChoiceBox),
      collective_(new ChoiceBox), calibrate_(new QPushButton(tr("Calibrate"))), words_(new TextLabel),
      warnings_(new TextLabel({}, Tone::Warning)) {
    workspace.board.add(tr("Simulating the benchmark"), work_);
    plot_->setObjectName("benchmarkPlot");
    tables_->setObjectName("benchmarkTable");
    tables_->setAccessibleName(tr("Table of the log"));
    tables_->setToolTip(tr("The table to show. The scenario then runs its collective."));
    collective_->setObjectName("benchmarkCollective");
    collective_->setAccessibleName(tr("The table's collective"));
    collective_->setToolTip(tr("Choose the collective, because the log does not name it."));
    collective_->setPlaceholderText(tr("Which collective?"));
    collective_->addItems(
        {"all_reduce", "all_gather", "reduce_scatter", "alltoall", "broadcast", "sendrecv"});
    calibrate_->setObjectName("calibrate");
    calibrate_->setToolTip(
        tr("Fit the scenario's latency, link speed and efficiency to this table. Ctrl+Z undoes it."));
    words_->setObjectName("benchmarkWords");
    warnings_->setObjectName("benchmarkWarnings");

    auto* choices = new QHBoxLayout;
    choices->addWidget(tables_, 1);
    choices->addWidget(collective_, 1);
    choices->addWidget(calibrate_);
    auto* side = new QVBoxLayout;
    side->addLayout(choices);
    side->addWidget(makeProseArea(tr("Log summary"), {warnings_, words_}), 1);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(8, 4, 14, 0);
    row->addWidget(plot_, 55);
    row->addLayout(side, 45);

    connect(&workspace.document, &Document::measurementsOpened, this, &BenchmarkView::takeLog);
    connect(tables_, &QComboBox::activated, this, &BenchmarkView::chooseTable);
    connect(collective_, &QComboBox::activated, this, &BenchmarkView::nameCollective);
    connect(calibrate_, &QPushButton::clicked, this, &BenchmarkView::startCalibration);
    connect(&work_, &BackgroundWork::failed, this, [this](const QString& cause) { problem_ = cause; });
    connect(&work_, &BackgroundWork::ended, this, &BenchmarkView::refreshIfVisible);
}

const BenchmarkTable& BenchmarkView::table() const {
    return log_.tables.at(tables_->currentIndex());
}

void BenchmarkView::takeLog() {
    const OpenedFile& file = *workspace().document.measurements();
    log_ = file.log.value_or(BenchmarkLog());
    assumptions_ = toQString(file.assumptions);
    calibration_.reset();
    tables_->clear();
    for (const BenchmarkTable& listed : log_.tables) {
        tables_->addItem(listed.collective.empty() ? tr("Table %1").arg(tables_->count() + 1)
                                                   : toQString(listed.collective));
    }
    tables_->setCurrentIndex(static_cast<int>(log_.mainTable()));
    if (file.log) {
        chooseTable();
    }
}

void BenchmarkView::chooseTable() {
    const bool asksForCollective = table().collective.empty() || table().isInferred;
    collective_->setVisible(asksForCollective);
    tables_->setVisible(log_.tables.size() > 1 || !asksForCollective);
    collective_->setCurrentIndex(collective_->findText(toQString(table().collective)));
    runTable();
}

void BenchmarkView::nameCollective() {
    BenchmarkTable& named = log_.tables.at(tables_->currentIndex());
    named.collective = collective_->currentText().toStdString();
    named.isInferred = true;
    tables_->setItemText(tables_->currentIndex(), collective_->currentText());
    runTable();
}

void BenchmarkView::runTable() {
    simulated_.reset();
    rows_.clear();
    if (Document& document = workspace().document; table().kind()) {
        document.edit(runningTable(document.scenario(), table()), tr("Table"));
    }
    refreshIfVisible();
}

void BenchmarkView::simulate() {
    simulated_ = workspace().document.scenario();
    problem_.clear();
    work_.start([this, scenario = *simulated_, shown = table()](const std::stop_token& stop) {
        const auto report = [&](double share) { work_.postProgress(stop, share); };
        return [this, rows = simulateTable(scenario, shown, stop, report)] { rows_ = rows; };
    });
}

void BenchmarkView::startCalibration() {
    problem_.clear();
    work_.start([this, scenario = workspace().document.scenario(), log = log_,
                 shown = table()](const std::stop_token& stop) {
        const auto report = [&](double share) { work_.postProgress(stop, share); };
        return [this, scenario, found = calibrate(scenario, log, shown, stop, report)] {
            // It may have been edited while this page was hidden.
            if (scenario == workspace().document.scenario()) {
                calibration_ = found;
                workspace().document.edit(found.scenario, tr("Calibrate"));
            }
        };
    });
    refresh();
}

void BenchmarkView::refresh() {
    if (log_.tables.empty() || !workspace().document.measurements()) {
        return;
    }
    if (simulated_ != workspace().document.scenario()) {
        simulate();
    }
    PlotContent content = plotBenchmark(table(), rows_, plot_->roomForTicks("256 MiB"));
    content.stale = work_.isBusy() || (!problem_.isEmpty() && !rows_.empty());
    plot_->setContent(std::move(content));
    calibrate_->setEnabled(!rows_.empty() && !work_.isBusy());
    showWords();
}

void BenchmarkView::showWords() {
    const bool isCalibrated = calibration_ && calibration_->scenario == workspace().document.scenario();
    std::vector<std::string> warnings = warningsOfWholeLog(log_);
    if (isCalibrated) {
        warnings = calibration_->warnings;
    } else if (!rows_.empty() || !work_.isBusy()) {
        std::ranges::copy(healthWarnings(log_, table(), *simulated_,
                                         rows_.empty() ? std::nullopt : std::optional(rows_.back())),
                          std::back_inserter(warnings));
    }
    QString words = assumptions_;
    if (!problem_.isEmpty()) {
        words = tr("Not simulated: %1.").arg(problem_);
    } else if (isCalibrated) {
        words = toQString(calibration_->sentence());
    } else if (!rows_.empty()) {
        const SimulatedRow& last = rows_.back();
        const Document& document = workspace().document;
        const bool isAsAssumed = document.scenario().fabric == document.measurements()->scenario.fabric;
        words = tr("At %1: %2 GB/s measured, %3 simulated. %4")
                    .arg(toQString(formatBytes(last.measured.size)),
                         toQString(formatNumber(last.measured.busBandwidth)),
                         toQString(formatNumber(last.busBandwidth)), isAsAssumed ? assumptions_ : QString());
    }
    words_->setText(words);
    warnings_->setText(warningLines(warnings).join('\n'));
    warnings_->setVisible(!warnings.empty());
    words_->setEnabled(!work_.isBusy());
    warnings_->setEnabled(!work_.isBusy());
}

} // namespace stallscope::ui
