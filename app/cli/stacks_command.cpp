#include "app/cli/simulating.h"
#include "app/cli/table.h"
#include "app/cli/terminal.h"
#include "core/base/format.h"
#include "core/formats/trade_off_json.h"
#include "core/study/analysis/availability_text.h"

#include <iostream>

namespace stallscope::cli {
namespace {

std::string curvesToTable(const LossCurves& found) {
    Table table;
    table.add({"Stack", std::string(budgetLabelOf(found.unit)), "95%", "Step without loss",
               "Goodput without loss"});
    for (const StackCurve& curve : found.curves) {
        const bool runs = !curve.points.empty();
        table.add({curve.label + (curve.isOwn ? " (yours)" : ""), curve.budget.rateText(),
                   curve.budget.errorText(), runs ? formatDuration(curve.step) : "",
                   runs ? formatGoodput(curve.points.front().goodput) : "", printable(curve.budget.note)});
    }
    return found.sentence() + "\n\n" + table.text();
}

} // namespace

ExitStatus stacks(const StacksOptions& options) {
    const Scenario scenario = scenarioOf(options.common);
    requireJob(scenario, options.job);
    std::optional<LossCurves> found;
    {
        const StopOnSignal stopping;
        const ProgressBar progress;
        const auto show = [&](const LossCurves& soFar) {
            const auto done = static_cast<double>(std::ranges::count_if(soFar.curves, &StackCurve::isDone));
            const auto all = static_cast<double>(soFar.curves.size());
            progress.show(done / all, formatCount(done) + " of " + formatCount(all, "stack"));
        };
        found = findLossCurves(
            scenario, options.job,
            {.maxSlowdown = readBudgetLimit(BudgetFigure::Slowdown, options.maxSlowdown, "--max-slowdown"),
             .runs = options.common.runs ? std::optional(scenario.runs) : std::nullopt,
             .threads = options.common.threads,
             .onProgress = show},
            stopping.token());
    }
    if (!found) {
        throw std::runtime_error("interrupted");
    }
    std::cout << (options.common.json ? curvesToJson(*found, options.job) : curvesToTable(*found));
    return ExitStatus::Done;
}

} // namespace stallscope::cli
