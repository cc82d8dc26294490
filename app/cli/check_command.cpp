#include "app/cli/playing.h"
#include "app/cli/table.h"
#include "core/formats/result_json.h"
#include "core/study/engine_gap.h"
#include "core/study/explanation.h"

#include <iostream>

namespace stallscope::cli {
namespace {

std::string checkToTable(const Reduction& reduction, const BothResults& results) {
    std::string text = (reduction.changes.empty() ? "Both engines play the whole scenario."
                                                  : printable(reduction.statement())) +
                       "\n";
    for (std::size_t job = 0; job < results.flow->jobs.size(); ++job) {
        Table table(Table::Align::Right);
        table.add({"", "flow", "packet", "difference"});
        for (const ComparedFigure& figure : compareEngines(results, job)) {
            table.add({figure.name, figure.flow, figure.packet, figure.difference});
        }
        text += "\n" + printable(results.flow->jobs[job].name + ": " + engineVerdict(results, job)) + "\n\n" +
                table.text() + "\n  With packets: " + printable(explain(*results.packet, job).sentence) +
                "\n";
    }
    return text;
}

} // namespace

ExitStatus check(const CheckOptions& options) {
    const Reduction reduction = reduceForPackets(scenarioOf(options.play), Seconds{options.mostSeconds});
    const BothResults results = playPackets(reduction, options.play.threads);
    std::cout << (options.play.json ? checkToJson(reduction, results) : checkToTable(reduction, results))
              << std::flush;
    printWarnings(*results.packet);
    return ExitStatus::Done;
}

} // namespace stallscope::cli
