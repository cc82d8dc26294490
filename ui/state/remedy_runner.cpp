#include "ui/state/remedy_runner.h"

#include "core/review/remedies.h"

namespace stallscope::ui {

RemedyRunner::RemedyRunner(const StudyRunner& runner, const Selection& selection)
    : runner_(runner), selection_(selection) {
    connect(&runner, &StudyRunner::changed, this, &RemedyRunner::follow);
    connect(&selection, &Selection::indicesChanged, this, &RemedyRunner::follow);
}

void RemedyRunner::setShown(bool shown) {
    shown_ = shown;
    follow();
}

bool RemedyRunner::isWanted(const std::optional<Subject>& subject) const {
    return subject && runner_.isCurrent() && subject->job == selection_.job() &&
           simulatesAlike(subject->scenario, runner_.result()->scenario);
}

void RemedyRunner::follow() {
    if (isRunning_ && !(shown_ && isWanted(asked_))) {
        worker_.replace({});
        ++newestTrial_;
        isRunning_ = false;
        asked_.reset();
    }
    if (shown_ && runner_.isCurrent() && runner_.result()->settled() && !isWanted(asked_)) {
        start();
    }
}

void RemedyRunner::start() {
    asked_ = {runner_.result()->scenario, selection_.job()};
    isRunning_ = true;
    problem_.clear();
    const auto deliver = [this, number = ++newestTrial_](const std::shared_ptr<const RemedyTrial>& trial,
                                                         const QString& problem) {
        const auto receive = [this, number, trial, problem] {
            if (number != newestTrial_) {
                return;
            }
            isRunning_ = trial && trial->pending > 0;
            // A trial that was broken off starts again, and its list must not shrink meanwhile.
            if (!isRunning_ || !isCurrent() || trial->pending < trial_->pending) {
                tried_ = asked_;
                trial_ = trial;
                problem_ = problem;
                emit changed();
            }
        };
        QMetaObject::invokeMethod(this, receive, Qt::QueuedConnection);
    };
    worker_.replace([deliver, subject = *asked_](const std::stop_token& stop) {
        RemedyOptions options;
        options.onProgress = [&](const RemedyTrial& trial) {
            deliver(std::make_shared<RemedyTrial>(trial), {});
        };
        try {
            if (const auto trial = tryRemedies(subject.scenario, subject.job, options, stop)) {
                options.onProgress(*trial);
            }
        } catch (const std::exception& problem) {
            deliver(nullptr, QString::fromUtf8(problem.what()));
        }
    });
}

} // namespace stallscope::ui
