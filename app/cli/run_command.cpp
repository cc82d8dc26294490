#include "app/cli/commands.h"
#include "app/cli/result_table.h"
#include "app/cli/table.h"
#include "app/cli/terminal.h"
#include "core/scenario/presets.h"
#include "core/scenario/scenario_json.h"
#include "core/study/study.h"

#include <iostream>

namespace stallscope::cli {
namespace {

Scenario scenarioOf(const RunOptions& options) {
    Scenario scenario;
    if (!options.file.empty()) {
        scenario =
            options.file == "-" ? readScenario(std::cin, "standard input") : loadScenario(options.file);
    }
    std::vector<std::string> overrides = options.overrides;
    if (options.runs) {
        overrides.push_back("runs=" + *options.runs);
    }
    return withPresets(std::move(scenario), options.presets, overrides);
}

std::shared_ptr<const Result> study(const Scenario& scenario, int threads) {
    const Interruption interruption;
    const ProgressBar progress;
    StudyOptions options{.threads = threads};
    if (progress.isVisible()) {
        options.onEstimate = [&](const std::shared_ptr<const Result>& estimate) {
            progress.show(estimate->runs, scenario.runs);
        };
    }
    return runStudy(scenario, options, interruption.token());
}

} // namespace

ExitStatus run(const RunOptions& options) {
    const std::shared_ptr<const Result> result = study(scenarioOf(options), options.threads);
    if (!result) {
        std::cerr << "stallscope-cli: interrupted\n";
        return ExitStatus::Failure;
    }
    const LinkDetail detail = options.allLinks ? LinkDetail::All : LinkDetail::Hottest;
    std::cout << (options.json ? resultToJson(*result, detail) : resultToTable(*result, detail))
              << std::flush;
    for (const std::string& warning : result->warnings) {
        std::cerr << "warning: " << printable(warning) << "\n";
    }
    return ExitStatus::Done;
}

} // namespace stallscope::cli
