#include "ui/state/step_focus.h"

#include "core/study/analysis/sampled_steps.h"
#include "core/trace/step_trace.h"

namespace stallscope::ui {
namespace {

std::optional<StepId> stepOf(const JobResult& job, StepPick pick) {
    if (pick == StepPick::Typical) {
        return typicalStep(job);
    }
    const double time = pick == StepPick::Slowest
                            ? job.stepTime.max()
                            : job.stepTime.quantile(pick == StepPick::Median ? 0.5 : 0.99);
    return findStep(job, StepMeasure::StepTime, time, time);
}

} // namespace

QString titleOf(StepPick pick) {
    return std::array{"Typical step", "Step at p50", "Step at p99", "Slowest step"}.at(
        static_cast<std::size_t>(pick));
}

bool StepFocus::Subject::isOfSameJob(const Subject& other) const {
    return job == other.job && simulatesAlike(scenario, other.scenario);
}

StepFocus::StepFocus(const StudyRunner& runner, const Selection& selection)
    : runner_(runner), selection_(selection) {
    connect(&work_, &BackgroundWork::failed, this, [this](const QString& cause) { receive(nullptr, cause); });
    connect(&work_, &BackgroundWork::ended, this, &StepFocus::changed);
    connect(&runner, &StudyRunner::changed, this, &StepFocus::follow);
    connect(&selection, &Selection::indicesChanged, this, &StepFocus::follow);
}

void StepFocus::pick(StepPick pick) {
    pick_ = pick;
    opened_.reset();
    follow();
}

void StepFocus::open(const StepId& id, const QString& title) {
    if (runner_.isCurrent()) {
        pick_ = StepPick::Typical;
        opened_ = {runner_.result()->scenario, selection_.job(), id, title};
        follow();
    }
}

std::optional<StepId> StepFocus::opened() const {
    const std::optional<Subject> subject = wanted();
    return subject && subject->title != titleOf(StepPick::Typical) ? subject->id : std::nullopt;
}

void StepFocus::setShown(bool shown) {
    if (std::exchange(shown_, shown) != shown) {
        follow();
        if (!shown) {
            emit changed();
        }
    }
}

std::optional<StepFocus::Subject> StepFocus::wanted() const {
    if (!runner_.isCurrent() || selection_.job() >= runner_.result()->jobs.size()) {
        return std::nullopt;
    }
    Subject subject{runner_.result()->scenario, selection_.job(), {}, titleOf(pick_)};
    if (opened_ && opened_->isOfSameJob(subject)) {
        return opened_;
    }
    // Each estimate has another p99, and the picture would jump from one to the next.
    const bool keeps = !runner_.result()->settled() && asked_ && asked_->id &&
                       asked_->title == subject.title && asked_->isOfSameJob(subject);
    subject.id = keeps ? asked_->id : stepOf(runner_.result()->jobs[subject.job], pick_);
    return subject;
}

void StepFocus::follow() {
    if (opened_ && runner_.isCurrent() &&
        !opened_->isOfSameJob({runner_.result()->scenario, selection_.job()})) {
        opened_.reset();
    }
    const std::optional<Subject> subject = shown_ ? wanted() : std::nullopt;
    if (!subject && work_.isBusy()) {
        work_.cancel();
        asked_.reset();
    } else if (subject && !(asked_ && asked_->isOfSameJob(*subject) && asked_->id == subject->id &&
                            asked_->title == subject->title)) {
        start(*subject);
    }
    if (shown_) {
        emit changed();
    }
}

void StepFocus::start(const Subject& subject) {
    asked_ = subject;
    problem_.clear();
    if (!subject.id) {
        work_.cancel();
        receive(nullptr,
                runner_.result()->jobs[subject.job].serving
                    ? tr("An inference job has requests, and no steps to draw. Training vs inference "
                         "shows its queues.")
                    : tr("No step finishes, so there is none to draw."));
        return;
    }
    work_.start([this, subject](const std::stop_token& stop) {
        return
            [this, trace = traceStep(subject.scenario, subject.job, *subject.id, stop)] { receive(trace); };
    });
}

void StepFocus::receive(std::shared_ptr<const StepTrace> trace, const QString& problem) {
    traced_ = *asked_;
    trace_ = std::move(trace);
    problem_ = problem;
}

} // namespace stallscope::ui
