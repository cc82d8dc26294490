#pragma once

#include "core/study/result.h"

#include <functional>
#include <memory>
#include <stop_token>

namespace stallscope {

/// When a study gives estimates and diagnoses. The final result does not depend on it.
struct ProgressSchedule {
    /// The interval between estimates grows from the one to the other.
    std::chrono::milliseconds minInterval{40};
    std::chrono::milliseconds maxInterval{400};
    /// For this long after the first estimate only one thread simulates, which leaves the caller a core.
    std::chrono::milliseconds holdAfterFirst{0};
    /// A study that is stopped sooner than this spends nothing on its diagnosis.
    std::chrono::milliseconds diagnosisDelay{0};
};

struct StudyOptions {
    /// 0 uses every core, as far as memory allows. The result does not depend on it.
    int threads = 0;
    /// Gets a first estimate as soon as there is one, then sharper ones at growing intervals. It is called
    /// on the thread of `runStudy`, and not for the final result.
    std::function<void(std::shared_ptr<const Result>)> onEstimate;
    ProgressSchedule schedule;
    /// Any graph with `scenario.fabric.gpus` GPUs, to use in place of the scenario's topology.
    std::shared_ptr<const Fabric> fabric;
    /// False to save the time that `JobResult::timings` and `diagnosis` take.
    bool diagnoses = true;
};

/// Simulates all runs of a scenario. Returns null when stopped. Throws InputError for a scenario that cannot
/// run.
std::shared_ptr<const Result> runStudy(const Scenario& scenario, const StudyOptions& options = {},
                                       const std::stop_token& stop = {});

} // namespace stallscope
