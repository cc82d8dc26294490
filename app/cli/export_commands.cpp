#include "app/cli/simulating.h"
#include "app/cli/table.h"
#include "app/cli/terminal.h"
#include "core/base/input_error.h"
#include "core/formats/chrome_trace.h"
#include "core/formats/samples_csv.h"

#include <cmath>
#include <iostream>

namespace stallscope::cli {
namespace {

std::shared_ptr<const StepTrace> replayStep(const Scenario& scenario, std::size_t job, const StepId& step) {
    const StopOnSignal stopping;
    std::shared_ptr<const StepTrace> trace = traceStep(scenario, job, step, stopping.token());
    return trace ? trace : throw std::runtime_error("interrupted");
}

} // namespace

ExitStatus samples(const SamplesOptions& options) {
    SampleKind kind = SampleKind::Steps;
    if (options.of != "steps") {
        kind = options.of == "jobs" ? SampleKind::Jobs : SampleKind::Ranks;
    }
    const std::shared_ptr<const Result> result =
        simulateFlows(scenarioOf(options.common), options.common.threads, kind == SampleKind::Ranks);
    writeSamples(*result, kind, [](std::string_view text) { std::cout << text; });
    std::cout.flush();
    printWarnings(*result);
    for (std::size_t job = 0; job < result->jobs.size(); ++job) {
        if (const std::string reason = whyNoSamples(result->jobs[job], kind); !reason.empty()) {
            std::cerr << "warning: job " << job << " has no rows: " << reason << ".\n";
        }
    }
    return ExitStatus::Done;
}

ExitStatus timeline(const TimelineOptions& options) {
    if (std::isnan(options.percentile.value_or(0))) {
        throw InputError("--percentile", "nan is not allowed; use a number from 0 to 100");
    }
    const Scenario scenario = scenarioOf(options.common);
    requireJob(scenario, options.job);
    const std::shared_ptr<const Result> result = simulateFlows(scenario, options.common.threads, false);
    const std::shared_ptr<const StepTrace> trace =
        replayStep(scenario, options.job, stepToTrace(result->jobs[options.job], options.percentile));
    writeChromeTrace(*trace, scenario, options.job, [](std::string_view text) { std::cout << text; });
    std::cout.flush();
    printWarnings(*result);
    for (const std::string& note : trace->notes) {
        std::cerr << "warning: " << printable(note) << "\n";
    }
    return ExitStatus::Done;
}

} // namespace stallscope::cli
