#pragma once

#include "core/study/result.h"

#include <functional>
#include <stop_token>

namespace stallscope::ui {

/// Gets the share done of the present piece of work, and that work in words. It is called on any thread.
using ExportProgress = std::function<void(double share, const std::string& doing)>;

/// Reports "trying remedies, 3 of 12".
void reportCount(const ExportProgress& progress, const std::string& what, std::size_t done,
                 std::size_t pending);

/// A scenario, and the newest result there is, which may be null, an early estimate or of another scenario.
struct Subject {
    Scenario scenario;
    std::shared_ptr<const Result> newest;
};

/// The subject's final result, simulated unless that is the one at hand. Throws Cancelled when stopped, and
/// InputError for a scenario that cannot run.
std::shared_ptr<const Result> finalResult(const Subject& subject, int threads, const ExportProgress& progress,
                                          const std::stop_token& stop);

} // namespace stallscope::ui
