#include "ui/export/report_facts.h"

#include "core/base/cancellation.h"
#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/study/analysis/sampled_steps.h"
#include "core/study/study.h"

namespace stallscope::ui {
namespace {

void reportCount(const ExportProgress& progress, const std::string& what, std::size_t done,
                 std::size_t pending) {
    const auto all = static_cast<double>(done + pending);
    progress(static_cast<double>(done) / all,
             what + ", " + formatCount(static_cast<double>(done)) + " of " + formatCount(all));
}

template <typename Outcome>
Outcome unlessStopped(std::optional<Outcome> outcome) {
    return outcome ? *std::move(outcome) : throw Cancelled{};
}

} // namespace

std::shared_ptr<const Result> finalResult(const Subject& subject, int threads, const ExportProgress& progress,
                                          const std::stop_token& stop) {
    if (subject.newest && subject.newest->settled() && subject.newest->scenario == subject.scenario) {
        return subject.newest;
    }
    const auto report = [&](const std::shared_ptr<const Result>& estimate) {
        reportCount(progress, "simulating the runs", estimate->runs, subject.scenario.runs - estimate->runs);
    };
    std::shared_ptr<const Result> result =
        runStudy(subject.scenario, {.threads = threads, .onEstimate = report}, stop);
    return result ? result : throw Cancelled{};
}

ReportFacts gatherFacts(const ReportRequest& request, const ExportProgress& progress,
                        const std::stop_token& stop) {
    const Scenario& scenario = request.subject.scenario;
    ReportFacts facts{finalResult(request.subject, request.threads, progress, stop), request.job};
    facts.fabric = std::make_shared<FabricModel>(*facts.result);
    if (request.against) {
        try {
            facts.resultOfA = finalResult(*request.against, request.threads, progress, stop);
        } catch (const InputError& error) {
            throw InputError("A", error.what());
        }
        facts.comparison = compareResults(*facts.resultOfA, *facts.result, request.job);
    }
    if (const std::optional<StepId> step = typicalStep(facts.jobResult())) {
        progress(0, "replaying a step");
        facts.trace = traceStep(scenario, request.job, *step, stop);
    }

    progress(0, "trying remedies");
    const auto reportRemedies = [&](const RemedyTrial& trial) {
        reportCount(progress, "trying remedies", trial.outcomes.size(), trial.pending);
    };
    facts.remedies = unlessStopped(
        tryRemedies(scenario, request.job, {.threads = request.threads, .onProgress = reportRemedies}, stop));

    progress(0, "searching for loss budgets");
    const auto reportBudget = [&](const LossBudget& budget) {
        reportCount(progress, "searching for loss budgets", budget.found.size(), budget.pending);
    };
    facts.budget = unlessStopped(findLossBudget(
        scenario, request.job, {}, {.threads = request.threads, .onProgress = reportBudget}, stop));
    throwIfStopped(stop);
    return facts;
}

} // namespace stallscope::ui
