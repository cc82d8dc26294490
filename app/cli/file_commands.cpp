#include "app/cli/playing.h"
#include "app/cli/table.h"
#include "core/formats/fabric_graph.h"
#include "core/imports/inspection.h"
#include "core/scenario/custom_fabric.h"
#include "core/scenario/scenario_json.h"

#include <iostream>

namespace stallscope::cli {

ExitStatus inspect(const InspectOptions& options) {
    const OpenedFile file = openArgument(options.file);
    Table table;
    for (const auto& [label, value] : describeContents(file)) {
        table.add({label, printable(value)});
    }
    std::cout << (options.json ? contentsToJson(file) : table.text());
    return ExitStatus::Done;
}

ExitStatus importFile(const ImportOptions& options) {
    const Scenario scenario = scenarioOf(options.play);
    std::cout << scenarioToJson(scenario);
    if (scenario.fabric.custom) {
        for (const std::string& assumption : scenario.fabric.custom->assumptions) {
            std::cerr << "assumed: " << printable(assumption) << "\n";
        }
    }
    return ExitStatus::Done;
}

ExitStatus graph(const GraphOptions& options) {
    writeFabricGraph(std::cout, buildFabric(scenarioOf(options.play).fabric),
                     options.format == "dot" ? GraphFormat::Dot : GraphFormat::GraphMl);
    return ExitStatus::Done;
}

} // namespace stallscope::cli
