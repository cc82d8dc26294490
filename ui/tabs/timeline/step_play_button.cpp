#include "ui/tabs/timeline/step_play_button.h"

#include "core/diagnosis/step_timings.h"
#include "ui/tabs/timeline/timeline_chart.h"

#include <QHideEvent>

namespace stallscope::ui {
namespace {

constexpr Seconds playedStep{4};
constexpr Seconds restAtBarrier{1.5};

} // namespace

StepPlayButton::StepPlayButton(Workspace& workspace, TimelineChart& chart)
    : workspace_(workspace), chart_(chart) {
    setText(tr("Play"));
    setObjectName("playSteps");
    setAccessibleName(tr("Play the steps"));
    setToolTip(tr("Play the first run's steps in slow motion, and watch the ranks meet at the barrier"));
    setCheckable(true);
    ticker_.setInterval(33);
    connect(&ticker_, &QTimer::timeout, this, &StepPlayButton::advance);
    connect(this, &QToolButton::toggled, this, &StepPlayButton::setPlaying);
    connect(&workspace.document, &Document::scenarioChanged, this, [this] {
        nextStep_ = 0;
        hasOpened_ = false;
    });
}

void StepPlayButton::hideEvent(QHideEvent* event) {
    if (!event->spontaneous()) {
        setChecked(false);
    }
}

void StepPlayButton::setPlaying(bool playing) {
    nextStep_ = 0;
    hasOpened_ = false;
    if (playing) {
        ticker_.start();
    } else {
        ticker_.stop();
        chart_.setPlayhead({});
    }
}

void StepPlayButton::openNextStep() {
    const JobResult* job = workspace_.selectedJob();
    if (!workspace_.runner.isSettled()) {
        return;
    }
    if (job == nullptr || !job->timings || job->timings->consecutive == 0 || !workspace_.runner.isCurrent()) {
        setChecked(false);
        return;
    }
    const std::size_t step = nextStep_++ % job->timings->consecutive;
    workspace_.step.open(job->timedSteps[step], tr("Step %1").arg(step));
    hasOpened_ = true;
    sinceStart_.invalidate();
}

void StepPlayButton::advance() {
    if (!hasOpened_) {
        openNextStep();
    }
    if (!hasOpened_ || !workspace_.step.isCurrent() || !chart_.trace()) {
        return;
    }
    if (!sinceStart_.isValid()) {
        sinceStart_.start();
    }
    const Seconds played = Milliseconds{static_cast<double>(sinceStart_.elapsed())};
    chart_.setPlayhead(chart_.trace()->duration * std::min(played / playedStep, 1.0));
    hasOpened_ = played < playedStep + restAtBarrier;
}

} // namespace stallscope::ui
