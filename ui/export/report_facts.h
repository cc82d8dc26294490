#pragma once

#include "core/review/comparison.h"
#include "core/review/loss_budget.h"
#include "core/review/remedies.h"
#include "core/trace/step_trace.h"
#include "ui/fabric/model/fabric_model.h"

namespace stallscope::ui {

/// Gets the share done of the present piece of work, and that work in words. It is called on any thread.
using ExportProgress = std::function<void(double share, const std::string& doing)>;

/// A scenario, and the newest result there is, which may be null, an early estimate or of another scenario.
struct Subject {
    Scenario scenario;
    std::shared_ptr<const Result> newest;
};

/// The subject's final result, simulated unless that is the one at hand. Throws Cancelled when stopped, and
/// InputError for a scenario that cannot run.
std::shared_ptr<const Result> finalResult(const Subject& subject, int threads, const ExportProgress& progress,
                                          const std::stop_token& stop);

struct ReportRequest {
    Subject subject;
    /// A, where there is a comparison.
    std::optional<Subject> against;
    std::size_t job = 0;
    /// 0 uses every core.
    int threads = 0;
};

/// All that takes time to work out for a report.
struct ReportFacts {
    std::shared_ptr<const Result> result;
    std::size_t job = 0;
    std::shared_ptr<const FabricModel> fabric;
    /// Both are set where there is an A.
    std::shared_ptr<const Result> resultOfA;
    std::optional<Comparison> comparison;
    /// The typical step. Null for a job that has none.
    std::shared_ptr<const StepTrace> trace;
    RemedyTrial remedies;
    LossBudget budget;

    const JobResult& jobResult() const { return result->jobs[job]; }
};

/// Needs no window, and throws as `finalResult` does.
ReportFacts gatherFacts(const ReportRequest& request, const ExportProgress& progress,
                        const std::stop_token& stop);

} // namespace stallscope::ui
