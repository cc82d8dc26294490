#include "ui/window/headline_panel.h"

#include "core/base/format.h"
#include "core/diagnosis/diagnosis.h"
#include "core/study/analysis/automatic_choices.h"
#include "core/study/analysis/explanation.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/text_label.h"

#include <QBoxLayout>

namespace stallscope::ui {
namespace {

constexpr auto noFigure = "–";

std::string medianAndTail(const JobResult& job) {
    const auto timeAt = [&](double share) { return formatDuration(Seconds{job.stepTime.quantile(share)}); };
    return job.stepTime.empty() ? "never ends" : timeAt(0.5) + " · " + timeAt(0.99);
}

/// A lossy link's cost counts as loss, and any other fault's as faults.
bool isLargestCost(const JobResult& job, Finding fault) {
    const auto* largest = std::ranges::max_element(
        lostTimeCauses, {}, [&](const LostTimeCause& cause) { return job.lostPerStep.*cause.time; });
    return largest->time == (fault == Finding::LossyLink ? &TimeLost::loss : &TimeLost::faults);
}

/// A model's split, and how the main collective runs. Empty or whole sentences.
std::string describeWork(const JobResult& job) {
    const CollectiveResult* collective = findMainCollective(job);
    return (job.layout.empty() ? "" : job.layout + ". ") +
           (collective == nullptr
                ? ""
                : "The " + collective->label + " runs as " + describeChoice(*collective->choice) + ". ");
}

std::string againstIdeal(const JobResult& job) {
    const double ideal = job.nonBlockingJct().count();
    const double ratio = ideal > 0 ? job.meanJct.value / ideal : 1;
    return ratio < 2 ? "+" + formatPercent(std::max(ratio - 1, 0.0)) : formatNumber(ratio) + "×";
}

} // namespace

void HeadlinePanel::Figure::show(const std::string& valueText, const std::string& detailText,
                                 const QString& otherName) const {
    name->setText(otherName.isEmpty() ? value->objectName() : otherName);
    value->setText(toQString(valueText));
    detail->setText(toQString(detailText));
}

HeadlinePanel::HeadlinePanel(const Workspace& workspace)
    : workspace_(workspace), figures_(new QWidget), sentence_(new TextLabel) {
    auto* row = new QHBoxLayout(figures_);
    row->setContentsMargins({});
    row->setSpacing(14);
    stall_ =
        addFigure(*row, tr("P(stall) per step"),
                  tr("The chance that a step meets at least one loss, by formula. Under it, the simulated "
                     "chance that loss makes a step late, which is over 10% slower."),
                  11);
    step_ = addFigure(*row, tr("Step p50 · p99"),
                      tr("Half of all steps are faster than the first figure, and 99% than the second."), 15);
    jct_ = addFigure(*row, tr("JCT against ideal"),
                     tr("Mean job completion time, against that on a non-blocking fabric with no loss, "
                        "jitter, fault, collision or other job."),
                     12);
    lost_ = addFigure(*row, tr("GPU-hours lost"),
                      tr("The job's GPUs times its mean JCT beyond the ideal, and what they cost. Set the "
                         "price under Diagnose, Time lost."),
                      13);
    paceSetter_ = addFigure(*row, tr("Pace-setter"),
                            tr("What costs the job the most time. Where that is a fault, the element that "
                               "the diagnosis of the first run names."),
                            13);

    sentence_->setObjectName("sentence");
    sentence_->setFont(scaledFont(1.15));
    sentence_->setAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    sentence_->fitInto(2);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(16, 10, 16, 4);
    column->setSpacing(4);
    column->addWidget(figures_);
    column->addWidget(sentence_);
    workspace.watchResults(this, [this] { refresh(); });
}

HeadlinePanel::Figure HeadlinePanel::addFigure(QHBoxLayout& row, const QString& name, const QString& help,
                                               int stretch) {
    const Figure figure{new TextLabel(name, Tone::Muted), new TextLabel(noFigure),
                        new TextLabel({}, Tone::Muted)};
    figure.value->setObjectName(name);
    figure.value->setAccessibleDescription(name);
    figure.value->setFont(scaledFont(1.9, QFont::DemiBold));
    figure.detail->setFont(scaledFont(0.9));
    auto* column = new QVBoxLayout;
    column->setSpacing(0);
    for (TextLabel* label : {figure.name, figure.value, figure.detail}) {
        label->fitInto(1);
        label->setToolTip(plainTooltip(help));
        column->addWidget(label);
    }
    row.addLayout(column, stretch);
    return figure;
}

void HeadlinePanel::refresh() {
    const StudyRunner& runner = workspace_.runner;
    const JobResult* job = workspace_.selectedJob();
    const bool failed = !runner.error().isEmpty();
    const bool current = job != nullptr && runner.isCurrent();
    if (job) {
        showJob(*runner.result(), *job);
    } else {
        sentence_->setText(tr("Simulating…"));
    }
    if (failed) {
        sentence_->setText(tr("This scenario cannot run. %1").arg(runner.error()));
    }
    sentence_->setTone(failed ? Tone::Error : Tone::Normal);
    sentence_->setEnabled(current || failed);
    figures_->setEnabled(current);
}

void HeadlinePanel::showServing(const JobResult& job) {
    stall_.show(formatProbability(job.stall.formula),
                formatProbability(job.serving->failedRequests) + " fail", tr("P(stall) per request"));
    step_.show(medianAndTail(job), "ideal " + formatDuration(job.nonBlockingStep()), tr("Request p50 · p99"));
    jct_.show(formatDuration(Seconds{job.meanStep.value}),
              formatDuration(job.lostPerStep.queueing) + " of it queueing", tr("Mean request"));
    lost_.show(formatPercent(job.serving->load), "on the busiest", tr("Replica load"));
}

void HeadlinePanel::showTraining(const Result& result, const JobResult& job) {
    stall_.show(formatProbability(job.stall.formula),
                formatProbability({job.noticeablySlow.value}) + " slowed by loss");
    step_.show(medianAndTail(job), "ideal " + formatDuration(job.nonBlockingStep()));
    if (job.jct.empty()) {
        jct_.show("fails", "no run finishes");
    } else {
        jct_.show(againstIdeal(job),
                  formatDuration(Seconds{job.meanJct.value}) +
                      (job.failedRuns.value > 0 ? "; " + formatProbability({job.failedRuns.value}) + " fail"
                                                : ", ideal " + formatDuration(job.nonBlockingJct())));
    }
    const std::optional<double> hours = job.gpuHoursLost();
    lost_.show(hours ? formatNumber(*hours) + " · " + formatMoney(*hours * result.scenario.gpuHourPrice)
                     : noFigure,
               "GPUs idle " + formatPercent(job.gpuIdleShare));
}

/// An early estimate has no diagnosis. While the faults stay, so does the last name, or it would flicker.
void HeadlinePanel::findCulprit(const Result& result, const JobResult& job) {
    const std::size_t index = workspace_.selection.job();
    if (!result.settled() && culprit_ && culprit_->job == index &&
        culprit_->faults == result.scenario.faults) {
        return;
    }
    culprit_.reset();
    const Diagnosis* diagnosis = job.diagnosis.get();
    // Where most runs fail, what fails them matters more.
    if (diagnosis != nullptr && diagnosis->verdict == Verdict::Fixed && !diagnosis->suspects.empty() &&
        isFault(diagnosis->suspects.front().finding) &&
        isLargestCost(job, diagnosis->suspects.front().finding) && job.failedRuns.value < 0.5) {
        const Suspect& first = diagnosis->suspects.front();
        culprit_ = {first.element, toQString(labelOf(first.finding)).toLower(), index,
                    result.scenario.faults};
    }
}

void HeadlinePanel::showJob(const Result& result, const JobResult& job) {
    if (job.serving) {
        showServing(job);
    } else {
        showTraining(result, job);
    }
    if (workspace_.document.hidesFaults()) {
        paceSetter_.show("?", tr("yours to find").toStdString());
        sentence_->setText(tr("One element holds this job back. Timings and link loads tell which."));
        return;
    }
    const Explanation explanation = explain(result, workspace_.selection.job());
    const std::string size = formatCount(static_cast<double>(job.gpus.size()), "GPU");
    findCulprit(result, job);
    paceSetter_.value->setEnabled(!culprit_ || job.diagnosis);
    paceSetter_.show(culprit_ ? culprit_->element : explanation.paceSetter,
                     result.jobs.size() > 1
                         ? job.name + ", " + size
                         : size + ", " + formatCount(static_cast<double>(job.steps), job.stepName()),
                     culprit_ ? tr("Pace-setter: %1").arg(culprit_->finding) : QString());
    sentence_->setText(toQString(describeWork(job) + explanation.sentence));
}

} // namespace stallscope::ui
