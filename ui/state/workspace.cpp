#include "ui/state/workspace.h"

namespace stallscope::ui {

Workspace::Workspace(Scenario scenario)
    : document(std::move(scenario)), runner(document), check(document), replay(check, selection),
      baseline(document, runner), step(runner, selection) {
    QObject::connect(&document, &Document::scenarioChanged, &selection,
                     [this] { selection.keepWithin(document.scenario()); });
}

const JobResult* Workspace::selectedJob() const {
    const Result* result = runner.result().get();
    return result && selection.job() < result->jobs.size() ? &result->jobs[selection.job()] : nullptr;
}

void Workspace::watchResults(QObject* view, const std::function<void()>& refresh) const {
    QObject::connect(&runner, &StudyRunner::changed, view, refresh);
    QObject::connect(&selection, &Selection::indicesChanged, view, refresh);
    refresh();
}

void Workspace::watchScenario(QObject* view, const std::function<void()>& refresh) const {
    QObject::connect(&document, &Document::scenarioChanged, view, refresh);
    QObject::connect(&selection, &Selection::indicesChanged, view, refresh);
    refresh();
}

} // namespace stallscope::ui
