#include "app/cli/playing.h"
#include "core/formats/samples_csv.h"

#include <iostream>

namespace stallscope::cli {

ExitStatus samples(const SamplesOptions& options) {
    SampleKind kind = SampleKind::Steps;
    if (options.of != "steps") {
        kind = options.of == "jobs" ? SampleKind::Jobs : SampleKind::Ranks;
    }
    const std::shared_ptr<const Result> result =
        playFlows(scenarioOf(options.play), options.play.threads, kind == SampleKind::Ranks);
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

} // namespace stallscope::cli
