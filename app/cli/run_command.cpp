#include "app/cli/playing.h"
#include "app/cli/result_table.h"
#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/text.h"

#include <iostream>

namespace stallscope::cli {
namespace {

/// Refuses a scenario that is too large, and offers the reduction that `check` would play.
std::shared_ptr<const Result> playWhole(const Scenario& scenario, const RunOptions& options) {
    const Reduction whole = reduceForPackets(scenario, Seconds{options.mostSeconds});
    if (whole.changes.empty()) {
        return playPackets(whole, options.play.threads).packet;
    }
    const Reduction offer =
        reduceForPackets(scenario, Seconds{std::min(options.mostSeconds, CheckOptions{}.mostSeconds)});
    const std::string problem =
        whole.overLimit.empty()
            ? "it would take about " + formatDuration(whole.fullCost) + " of CPU, over the limit of " +
                  formatDuration(Seconds{options.mostSeconds}) + " that --max-seconds sets"
            : whole.overLimit;
    throw InputError("--engine packet", problem + ". The command check plays a reduction on both engines: " +
                                            join(offer.changes, ", "));
}

} // namespace

ExitStatus run(const RunOptions& options) {
    const Scenario scenario = scenarioOf(options.play);
    const std::shared_ptr<const Result> result = options.engine == nameOf(Engine::Packet)
                                                     ? playWhole(scenario, options)
                                                     : playFlows(scenario, options.play.threads);
    const LinkDetail detail = options.allLinks ? LinkDetail::All : LinkDetail::Hottest;
    std::cout << (options.play.json ? resultToJson(*result, detail) : resultToTable(*result, detail))
              << std::flush;
    printWarnings(*result);
    return ExitStatus::Done;
}

} // namespace stallscope::cli
