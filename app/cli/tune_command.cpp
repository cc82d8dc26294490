#include "app/cli/simulating.h"
#include "app/cli/table.h"
#include "app/cli/terminal.h"
#include "core/formats/trade_off_json.h"

#include <iostream>

namespace stallscope::cli {

ExitStatus tune(const TuneOptions& options) {
    const Scenario scenario = scenarioOf(options.common);
    requireJob(scenario, options.job);
    const StopOnSignal stopping;
    const auto settings =
        adviseOperator(scenario, options.job,
                       {.runs = options.common.runs ? std::optional(scenario.runs) : std::nullopt,
                        .threads = options.common.threads},
                       stopping.token());
    if (!settings) {
        throw std::runtime_error("interrupted");
    }
    Table table;
    table.add({"Setting", "Now", "Advised", "Why"});
    for (const OperatorSetting& setting : *settings) {
        table.add({setting.name, setting.now, setting.advised, printable(setting.reason)});
    }
    std::cout << (options.common.json ? operatorSettingsToJson(*settings, options.job) : table.text());
    return ExitStatus::Done;
}

} // namespace stallscope::cli
