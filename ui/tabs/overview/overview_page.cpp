#include "ui/tabs/overview/overview_page.h"

#include "core/base/format.h"
#include "ui/state/qt_text.h"
#include "ui/tabs/overview/stall_curve.h"

#include <QHBoxLayout>
#include <QToolTip>

namespace stallscope::ui {
namespace {

PlotContent inWords(const QString& message) {
    PlotContent content;
    content.message = message;
    return content;
}

QString meanTime(const Distribution& seconds) {
    return toQString(formatDuration(Seconds{seconds.mean()}));
}

QString titleOfStep(StepMeasure measure, Bin bar) {
    if (measure == StepMeasure::Jct) {
        return toQString("From a job of about " + formatDuration(Seconds{(bar.low + bar.high) / 2}));
    }
    return measure == StepMeasure::Stalls ? "From a bar of stalls" : "From a bar of step time";
}

} // namespace

OverviewPage::OverviewPage(Workspace& workspace) : ResultPage(workspace) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(8, 0, 4, 0);
    row->setSpacing(0);
    stallCurve_ = addPlot(View::StallProbability, tr("Stall probability"));
    stalls_ = addPlot(View::StallsPerStep, tr("Stalls per step"));
    stepTime_ = addPlot(View::StepTime, tr("Step time"));
    jct_ = addPlot(View::Jct, tr("JCT"));
    openStepsFrom(*stalls_, StepMeasure::Stalls);
    openStepsFrom(*stepTime_, StepMeasure::StepTime);
    openStepsFrom(*jct_, StepMeasure::Jct);
}

void OverviewPage::openStepsFrom(Plot& plot, StepMeasure measure) {
    plot.onClick([this, &plot, measure](QPointF place) {
        const JobResult* job = workspace().selectedJob();
        if (job == nullptr || !workspace().runner.isCurrent()) {
            return;
        }
        const std::optional<Bin> bar = binNear(plot.content().bins, place.x());
        if (const auto step = bar ? findStep(*job, measure, bar->low, bar->high) : std::nullopt) {
            workspace().step.open(*step, titleOfStep(measure, *bar));
            workspace().navigation.show(View::Timeline);
        } else {
            QToolTip::showText(
                QCursor::pos(),
                bar ? tr("A request has no timeline.") : tr("A run that fails has no timeline."), &plot);
        }
    });
}

Plot* OverviewPage::addPlot(View view, const QString& title) {
    auto* plot = new Plot(title);
    plot->setObjectName(title);
    markAsView(*plot, view);
    // The first has the widest key.
    static_cast<QHBoxLayout*>(layout())->addWidget(plot, layout()->isEmpty() ? 12 : 10);
    return plot;
}

void OverviewPage::refresh() {
    const StudyRunner& runner = workspace().runner;
    const JobResult* job = workspace().selectedJob();
    if (job == nullptr) {
        for (Plot* plot : {stallCurve_, stalls_, stepTime_, jct_}) {
            present(*plot, inWords(runner.error().isEmpty() ? tr("Simulating…") : tr("No result")));
        }
        return;
    }
    present(*stallCurve_, job->operationsPerStep > 0
                              ? plotStallCurve(*runner.result(), workspace().selection.job(),
                                               stallCurve_->roomForTicks("0.01%") + 1)
                              : inWords(tr("No traffic crosses the fabric, so nothing can be lost.")));

    stalls_->setVisible(!job->serving);
    jct_->setVisible(!job->serving);
    if (job->serving) {
        presentHistogram(*stepTime_, job->stepTime,
                         {Quantity::Time, tr("from arrival to the end of the transfer"), tr("requests"),
                          job->nonBlockingStep().count()},
                         tr("No request finishes."),
                         tr("Every request takes %1.").arg(meanTime(job->stepTime)));
        return;
    }
    const QString noStep = tr("No step finishes.");
    const double stalls = job->stallsPerStep.mean();
    presentHistogram(
        *stalls_, job->stallsPerStep, {Quantity::Count, tr("losses in a step"), tr("steps")}, noStep,
        stalls == 0 ? tr("No step stalls.")
                    : tr("Each step simulated has %1.").arg(toQString(formatCount(stalls, "stall"))));
    presentHistogram(*stepTime_, job->stepTime,
                     {Quantity::Time, tr("step time"), tr("steps"), job->nonBlockingStep().count()}, noStep,
                     tr("Every step takes %1.").arg(meanTime(job->stepTime)));
    const QString oneRun = job->jct.samples().size() > 1 ? tr("Every run takes %1.") : tr("One run, of %1.");
    presentHistogram(*jct_, job->jct,
                     {Quantity::Time, tr("job completion time"), tr("runs"), job->nonBlockingJct().count(),
                      job->failedRuns.value},
                     tr("No run finishes."), oneRun.arg(meanTime(job->jct)));
}

void OverviewPage::present(Plot& plot, PlotContent content) const {
    const JobResult* job = workspace().selectedJob();
    const bool showsRequests = &plot == stepTime_ && job != nullptr && job->serving;
    content.title = showsRequests ? tr("Request time") : plot.accessibleName();
    content.stale = !workspace().runner.isCurrent();
    const bool opensSteps = &plot != stallCurve_ && !showsRequests && content.message.isEmpty();
    plot.setToolTip(opensSteps ? tr("Click a bar to open a step from it in the timeline.") : QString());
    plot.setCursor(opensSteps ? Qt::PointingHandCursor : Qt::ArrowCursor);
    plot.setContent(std::move(content));
}

void OverviewPage::presentHistogram(Plot& plot, const Distribution& distribution, HistogramRequest request,
                                    const QString& whenEmpty, const QString& whenSingle) const {
    const bool settled = workspace().runner.result()->settled();
    // More runs will follow a first estimate's only one, and words in between would flicker.
    const bool isFirstOfMany = !settled && distribution.samples().size() == 1 && distribution.max() > 0;
    if (distribution.empty() || (distribution.isSingleValue() && !isFirstOfMany &&
                                 (request.failed == 0 || distribution.max() == 0))) {
        present(plot, inWords(distribution.empty() ? whenEmpty : whenSingle));
        return;
    }
    const bool moving = workspace().document.isDragging() || !settled;
    request.held = moving && request.failed == 0 ? &plot.content() : nullptr;
    request.maxTicks = plot.roomForTicks("0.00");
    present(plot, plotHistogram(distribution, request));
}

} // namespace stallscope::ui
