#include "app/cli/playing.h"
#include "core/scenario/scenario_code.h"
#include "core/scenario/scenario_json.h"

#include <iostream>

namespace stallscope::cli {

ExitStatus code(const CodeOptions& options) {
    const Scenario scenario = scenarioOf(options.play);
    const CodeTitle title = options.withTitle ? CodeTitle::Kept : CodeTitle::LeftOut;
    std::cout << (options.play.json ? scenarioToJson(scenario) : scenarioToCode(scenario, title) + "\n");
    return ExitStatus::Done;
}

} // namespace stallscope::cli
