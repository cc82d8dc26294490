#include "ui/state/budget_runner.h"

namespace stallscope::ui {

bool BudgetQuestion::sharesAnswersWith(const BudgetQuestion& other) const {
    Scenario alike = scenario;
    alike.loss = other.scenario.loss;
    alike.transport.protocol = other.scenario.transport.protocol;
    return job == other.job && target == other.target && alike == other.scenario;
}

bool BudgetRunner::answers(const BudgetQuestion& question) const {
    return answered_ && answered_->sharesAnswersWith(question);
}

void BudgetRunner::ask(const BudgetQuestion& question) {
    if (isSearching_ && isAsked(question) &&
        asked_.scenario.transport.protocol == question.scenario.transport.protocol) {
        return;
    }
    asked_ = question;
    isSearching_ = true;
    const auto deliver = [this, search = ++newestSearch_](const LossBudget& budget, const QString& error) {
        const auto receive = [this, search, budget, error] {
            if (search == newestSearch_) {
                answered_ = asked_;
                budget_ = budget;
                error_ = error;
                emit changed();
            }
        };
        QMetaObject::invokeMethod(this, receive, Qt::QueuedConnection);
    };
    const BudgetOptions options{.known = answers(question) ? budget_.found : std::vector<TolerableLoss>(),
                                .onProgress = [deliver](const LossBudget& budget) { deliver(budget, {}); }};
    worker_.replace([question, options, deliver](const std::stop_token& stop) {
        try {
            findLossBudget(question.scenario, question.job, question.target, options, stop);
        } catch (const std::exception& problem) {
            deliver({}, QString::fromUtf8(problem.what()));
        }
    });
}

void BudgetRunner::pause() {
    isSearching_ = false;
    ++newestSearch_;
    worker_.replace({});
}

} // namespace stallscope::ui
