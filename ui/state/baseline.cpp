#include "ui/state/baseline.h"

#include "core/study/study.h"

namespace stallscope::ui {

Baseline::Baseline(const Document& document, const StudyRunner& runner)
    : document_(document), runner_(runner) {
    connect(&runner, &StudyRunner::changed, this, [this] {
        if (!isSettled()) {
            obtainResult();
            if (isSettled()) {
                emit changed();
            }
        }
    });
}

void Baseline::pin() {
    forget();
    scenario_ = document_.scenario();
    obtainResult();
    emit changed();
}

void Baseline::clear() {
    forget();
    emit changed();
}

void Baseline::forget() {
    worker_.replace({});
    ++newestPin_;
    isSimulating_ = false;
    scenario_.reset();
    result_.reset();
    error_.clear();
}

void Baseline::obtainResult() {
    const std::shared_ptr<const Result>& newest = runner_.result();
    if (isSimulating_) {
        return;
    }
    if (newest && newest->settled() && newest->scenario == scenario_) {
        result_ = newest;
    } else if (document_.scenario() != scenario_ || !runner_.error().isEmpty()) {
        simulate();
    }
}

void Baseline::simulate() {
    isSimulating_ = true;
    worker_.replace([this, pin = newestPin_, scenario = *scenario_](const std::stop_token& stop) {
        std::shared_ptr<const Result> result;
        QString error;
        try {
            result = runStudy(scenario, {}, stop);
        } catch (const std::exception& problem) {
            error = QString::fromUtf8(problem.what());
        }
        const auto receive = [this, pin, result, error] {
            if (pin == newestPin_) {
                result_ = result;
                error_ = error;
                emit changed();
            }
        };
        QMetaObject::invokeMethod(this, receive, Qt::QueuedConnection);
    });
}

} // namespace stallscope::ui
