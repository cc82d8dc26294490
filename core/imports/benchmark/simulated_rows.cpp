#include "core/imports/benchmark/simulated_rows.h"

#include "core/base/cancellation.h"
#include "core/base/input_error.h"
#include "core/base/time_left.h"
#include "core/study/study.h"

namespace stallscope {

double SimulatedRow::error() const {
    // A long time is printed to two digits, and the bandwidth then tells it better.
    const bool isCoarse = measured.time.count() >= 1e7 && measured.algorithmBandwidth > 0.2;
    const Seconds exact =
        isCoarse ? Seconds{static_cast<double>(measured.size.count) / 1e9 / measured.algorithmBandwidth}
                 : Seconds{measured.time};
    return time / exact - 1;
}

SimulatedRow simulateRow(Scenario running, const BenchmarkRow& row, const std::stop_token& stop) {
    constexpr int maxRuns = 4;
    running.runs = std::min(running.runs, maxRuns);
    running.jobs.front().steps = 1;
    running.jobs.front().collectives.front().size = row.size;
    const std::shared_ptr<const Result> result = runStudy(running, {.threads = 1, .diagnoses = false}, stop);
    if (!result) {
        throw Cancelled();
    }
    const std::vector<CollectiveResult>& simulated = result->jobs.front().collectives;
    if (simulated.empty() || !simulated.front().time || !simulated.front().busBandwidth) {
        throw InputError({}, "in this scenario the collective sends nothing, or never ends");
    }
    return {row, *simulated.front().time, simulated.front().busBandwidth->bytesPerSecond() / 1e9};
}

std::vector<BenchmarkRow> rowsToSimulate(const BenchmarkTable& table, Bytes least) {
    constexpr std::size_t most = 64;
    std::vector<BenchmarkRow> all;
    std::ranges::copy_if(table.rows, std::back_inserter(all),
                         [&](const BenchmarkRow& row) { return row.size.count >= least.count; });
    std::vector<BenchmarkRow> picked;
    for (std::size_t at = 0; at < std::min(all.size(), most); ++at) {
        picked.push_back(all[all.size() > most ? at * (all.size() - 1) / (most - 1) : at]);
    }
    return picked;
}

std::vector<SimulatedRow> simulateTable(const Scenario& scenario, const BenchmarkTable& table,
                                        const std::stop_token& stop, const OnShareDone& onProgress) {
    const Scenario running = runningTable(scenario, table);
    std::vector<SimulatedRow> rows;
    const std::vector<BenchmarkRow> wanted = rowsToSimulate(table, Bytes{1});
    for (const BenchmarkRow& row : wanted) {
        rows.push_back(simulateRow(running, row, stop));
        if (onProgress) {
            onProgress(shareOfWork(rows.size(), wanted.size() - rows.size()));
        }
    }
    return rows;
}

} // namespace stallscope
