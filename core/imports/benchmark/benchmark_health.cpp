#include "core/imports/benchmark/benchmark_health.h"

#include "core/base/format.h"
#include "core/scenario/jobs.h"

namespace stallscope {
namespace {

/// Under a half, which is what NICs of the generation before would give.
constexpr double minHealthyShare = 0.4;

std::string gigabytes(double rate) {
    return formatNumber(rate) + " GB/s";
}

} // namespace

std::vector<std::string> healthWarnings(const Scenario& scenario, const BenchmarkTable& table,
                                        std::span<const SimulatedRow> rows) {
    // Below it, latency sets the bandwidth.
    constexpr Bytes minJudgedSize = mebibytes(256);
    std::vector<std::string> warnings;
    if (table.hasWrongResults) {
        warnings.emplace_back("The test received wrong data and reports FAILED.");
    }
    if (rows.empty() || rows.back().measured.size.count < minJudgedSize.count) {
        return warnings;
    }
    const auto measured = [](const SimulatedRow& row) { return row.measured.busBandwidth; };
    const double best = measured(std::ranges::max(rows, {}, measured));

    const double ranks = jobSizes(scenario).front();
    const double possible = rows.back().busBandwidth;
    if (best < minHealthyShare * possible) {
        warnings.push_back("The log reaches " + gigabytes(best) + ", only " + formatPercent(best / possible) +
                           " of the " + gigabytes(possible) + " that this hardware should give. Either " +
                           (ranks <= scenario.fabric.gpusInDomain()
                                ? "the GPUs have no NVLink or a slower one"
                                : "the cluster has fewer or slower NICs") +
                           ", or something is wrong with it.");
    }
    if (measured(rows.back()) < best / 2) {
        warnings.push_back(
            "Bandwidth falls from " + gigabytes(best) + " to " + gigabytes(measured(rows.back())) + " at " +
            formatBytes(rows.back().measured.size) + ". This does not happen on a healthy cluster.");
    }
    return warnings;
}

} // namespace stallscope
