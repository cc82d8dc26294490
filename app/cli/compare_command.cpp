#include "app/cli/simulating.h"
#include "app/cli/table.h"
#include "core/base/input_error.h"
#include "core/formats/trade_off_json.h"

#include <iostream>

namespace stallscope::cli {
namespace {

std::string comparisonToTable(const Comparison& comparison) {
    std::string text = printable(comparison.verdict) + "\n";
    for (const std::string& note : comparison.notes) {
        text += note + "\n";
    }
    Table inputs;
    inputs.add({"Input", "A", "B", "Key"});
    for (const InputDifference& input : comparison.inputs) {
        inputs.add({printable(input.label), printable(input.a), printable(input.b), input.key});
    }
    Table figures(Table::Align::Right);
    figures.add({"", "A", "B", "change"});
    for (const std::vector<FigureChange>* group : {&comparison.figures, &comparison.hardware}) {
        for (const FigureChange& figure : *group) {
            if (figure.a || figure.b) {
                figures.add({figure.label, figure.aText, figure.bText, figure.change});
            }
        }
    }
    return text + "\n" + (comparison.inputs.empty() ? "  No input differs.\n" : inputs.text()) + "\n" +
           figures.text();
}

} // namespace

ExitStatus compare(const CompareOptions& options) {
    if (options.fileOfB.empty() && options.presetsOfB.empty() && options.overridesOfB.empty()) {
        throw InputError("compare",
                         "there is no B; give a second file, or change A with --set-b or --preset-b");
    }
    if (options.fileOfB == "-" && options.common.file == "-") {
        throw InputError("compare", "only one of A and B can come from standard input");
    }
    const Scenario a = withErrorPlace("A", [&] { return scenarioOf(options.common); });
    const Scenario b = withErrorPlace("B", [&] {
        ScenarioOptions own = options.common;
        own.file = options.fileOfB;
        return withChanges(own.file.empty() ? a : scenarioOf(own),
                           {.presets = options.presetsOfB, .overrides = options.overridesOfB});
    });
    requireJob(b, options.job);
    const auto before = withErrorPlace("A", [&] { return simulateFlows(a, options.common.threads, false); });
    const auto after = withErrorPlace("B", [&] { return simulateFlows(b, options.common.threads, false); });
    const Comparison comparison = compareResults(*before, *after, options.job);
    std::cout << (options.common.json ? comparisonToJson(comparison, options.job)
                                      : comparisonToTable(comparison))
              << std::flush;
    printWarnings(*before, "A: ");
    printWarnings(*after, "B: ");
    return ExitStatus::Done;
}

} // namespace stallscope::cli
