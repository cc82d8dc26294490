#include "ui/export/subject.h"

#include "core/base/cancellation.h"
#include "core/base/format.h"
#include "core/study/study.h"

namespace stallscope::ui {

void reportCount(const ExportProgress& progress, const std::string& what, std::size_t done,
                 std::size_t pending) {
    const auto all = static_cast<double>(done + pending);
    progress(static_cast<double>(done) / all,
             what + ", " + formatCount(static_cast<double>(done)) + " of " + formatCount(all));
}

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

} // namespace stallscope::ui
