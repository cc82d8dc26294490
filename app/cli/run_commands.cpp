#include "app/cli/result_table.h"
#include "app/cli/simulating.h"
#include "app/cli/table.h"
#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/formats/result_json.h"
#include "core/study/analysis/engine_gap.h"
#include "core/study/analysis/explanation.h"

#include <iostream>

namespace stallscope::cli {
namespace {

/// Refuses a scenario that is too large, and offers the scale-down that `check` would simulate.
std::shared_ptr<const Result> simulateWhole(const Scenario& scenario, const RunOptions& options) {
    const ScaleDown whole = scaleDownForPackets(scenario, Seconds{options.maxSeconds});
    if (whole.changes.empty()) {
        return simulatePackets(whole, options.common.threads).packet;
    }
    const ScaleDown offer =
        scaleDownForPackets(scenario, Seconds{std::min(options.maxSeconds, CheckOptions{}.maxSeconds)});
    const std::string problem =
        whole.overLimit.empty()
            ? "it would take about " + formatDuration(whole.fullCost) + " of CPU time, over the limit of " +
                  formatDuration(Seconds{options.maxSeconds}) + " set by --max-seconds"
            : whole.overLimit;
    throw InputError("--engine packet",
                     problem + ". The check command simulates a scaled-down scenario on both engines: " +
                         join(offer.changes, ", "));
}

std::string checkToTable(const ScaleDown& scaleDown, const BothResults& results) {
    std::string text = (scaleDown.changes.empty() ? "Both engines simulate the whole scenario."
                                                  : printable(scaleDown.statement())) +
                       "\n";
    for (std::size_t job = 0; job < results.flow->jobs.size(); ++job) {
        Table table(Table::Align::Right);
        table.add({"", "flow", "packet", "difference"});
        for (const ComparedFigure& figure : compareEngines(results, job)) {
            table.add({figure.name, figure.flow, figure.packet, figure.difference});
        }
        text += "\n" + printable(results.flow->jobs[job].name + ": " + engineVerdict(results, job)) + "\n\n" +
                table.text() + "\n  Packet engine: " + printable(explain(*results.packet, job).sentence) +
                "\n";
    }
    return text;
}

} // namespace

ExitStatus run(const RunOptions& options) {
    const Scenario scenario = scenarioOf(options.common);
    const std::shared_ptr<const Result> result = options.engine == nameOf(Engine::Packet)
                                                     ? simulateWhole(scenario, options)
                                                     : simulateFlows(scenario, options.common.threads);
    const LinkDetail detail = options.allLinks ? LinkDetail::All : LinkDetail::Hottest;
    std::cout << (options.common.json ? resultToJson(*result, detail) : resultToTable(*result, detail))
              << std::flush;
    printWarnings(*result);
    return ExitStatus::Done;
}

ExitStatus check(const CheckOptions& options) {
    const ScaleDown scaleDown = scaleDownForPackets(scenarioOf(options.common), Seconds{options.maxSeconds});
    const BothResults results = simulatePackets(scaleDown, options.common.threads);
    std::cout << (options.common.json ? checkToJson(scaleDown, results) : checkToTable(scaleDown, results))
              << std::flush;
    printWarnings(*results.packet);
    return ExitStatus::Done;
}

} // namespace stallscope::cli
