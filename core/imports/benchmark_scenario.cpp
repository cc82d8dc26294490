#include "core/imports/benchmark_scenario.h"

#include "core/base/cancellation.h"
#include "core/base/format.h"
#include "core/base/text.h"
#include "core/scenario/editing.h"
#include "core/study/study.h"

#include <array>

namespace stallscope {
namespace {

struct GpuGeneration {
    std::string_view name;
    DataRate nic;
    DataRate scaleUp;
};

/// NVLink for each direction, and the NIC that each GPU has in NVIDIA's own servers.
constexpr std::array generations{GpuGeneration{"a100", {200}, {2400}}, GpuGeneration{"h100", {400}, {3600}},
                                 GpuGeneration{"h200", {400}, {3600}}, GpuGeneration{"b200", {400}, {7200}}};

/// Under a half, which is what NICs of the generation before would give.
constexpr double leastHealthyShare = 0.4;

std::string gigabytes(double rate) {
    return formatNumber(rate) + " GB/s";
}

} // namespace

Scenario benchmarkScenario(const BenchmarkLog& log) {
    Scenario scenario;
    FabricSpec& fabric = scenario.fabric;
    std::vector<std::string> assumed;
    fabric.gpus = log.ranks.value_or(fabric.gpusPerNode);
    if (!log.ranks) {
        assumed.push_back("The log does not tell the ranks, so there are " + formatCount(fabric.gpus) +
                          "; set the GPUs.");
    }
    const auto mostInNode = static_cast<int>(findSetting("fabric.gpus_per_node").parameter->allowed.high);
    fabric.gpusPerNode = std::min(log.nodes ? (fabric.gpus + *log.nodes - 1) / *log.nodes
                                            : std::min(fabric.gpus, fabric.gpusPerNode),
                                  mostInNode);
    if (!log.nodes) {
        assumed.push_back("The log does not tell the nodes, so each has " +
                          formatCount(fabric.gpusPerNode, "GPU") + ".");
    }
    for (const GpuGeneration& generation : generations) {
        if (lowerCase(log.gpu).find(generation.name) != std::string::npos) {
            fabric.linkRate = generation.nic;
            fabric.scaleUpRate = generation.scaleUp;
        }
    }
    assumed.push_back("A log does not describe its network, so each GPU has a NIC of " +
                      formatNumber(fabric.linkRate.gbps) + " Gb/s and NVLink of " +
                      formatCount(fabric.scaleUpRate.gbps) +
                      " Gb/s, on non-blocking rails with adaptive routing.");
    scenario.description = join(assumed, " ");
    fabric.topology = Topology::RailOptimized;
    scenario.routing.scheme = RoutingScheme::Adaptive;
    scenario.transport.protocol = Protocol::SelectiveRepeat;
    scenario.loss.rate = {0};
    scenario.runs = 20;
    const auto first = std::ranges::find_if(
        log.tables, [](const BenchmarkTable& table) { return table.kind().has_value(); });
    return first == log.tables.end() ? scenario : runningTable(scenario, *first);
}

bool usesTwoNodeTree(const Scenario& scenario, const BenchmarkTable& table) {
    const auto domains = divideRoundingUp(static_cast<std::uint32_t>(jobSizes(scenario).front()),
                                          static_cast<std::uint32_t>(scenario.fabric.gpusInDomain()));
    return table.kind() == CollectiveKind::AllReduce && domains == 2;
}

Scenario runningTable(Scenario scenario, const BenchmarkTable& table) {
    if (!table.kind()) {
        throw InputError({},
                         table.collective.empty()
                             ? "the log does not tell the collective, and its figures fit several; name it"
                             : "the collective " + inQuotes(table.collective) + " is not simulated");
    }
    scenario.jobs.resize(1);
    JobSpec& job = scenario.jobs.front();
    job.workload = Workload::Collectives;
    job.compute = {};
    job.collectives = {{*table.kind(), usesTwoNodeTree(scenario, table) ? Algorithm::Tree : Algorithm::Ring,
                        Bytes{std::max<std::int64_t>(table.largest().size.count, 1)}}};
    return scenario;
}

double SimulatedRow::error() const {
    // A long time is printed to two digits, and the bandwidth then tells it better.
    const bool isCoarse = measured.time.count() >= 1e7 && measured.algorithmBandwidth > 0.2;
    const Seconds exact =
        isCoarse ? Seconds{static_cast<double>(measured.size.count) / 1e9 / measured.algorithmBandwidth}
                 : Seconds{measured.time};
    return time / exact - 1;
}

SimulatedRow simulateRow(Scenario running, const BenchmarkRow& row, const std::stop_token& stop) {
    constexpr int mostRuns = 4;
    running.runs = std::min(running.runs, mostRuns);
    running.jobs.front().steps = 1;
    running.jobs.front().collectives.front().size = row.size;
    const std::shared_ptr<const Result> result = runStudy(running, {.threads = 1, .diagnoses = false}, stop);
    if (!result) {
        throw Cancelled();
    }
    const std::vector<CollectiveResult>& played = result->jobs.front().collectives;
    if (played.empty() || !played.front().time || !played.front().busBandwidth) {
        throw InputError({}, "in this scenario the collective sends nothing, or never ends");
    }
    return {row, *played.front().time, played.front().busBandwidth->bytesPerSecond() / 1e9};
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
                                        const std::stop_token& stop) {
    const Scenario running = runningTable(scenario, table);
    std::vector<SimulatedRow> rows;
    for (const BenchmarkRow& row : rowsToSimulate(table, Bytes{1})) {
        rows.push_back(simulateRow(running, row, stop));
    }
    return rows;
}

std::vector<std::string> healthWarnings(const Scenario& scenario, const BenchmarkTable& table,
                                        std::span<const SimulatedRow> rows) {
    // Below it, latency sets the bandwidth.
    constexpr Bytes leastTellingSize = mebibytes(256);
    std::vector<std::string> warnings;
    if (rows.empty() || rows.back().measured.size.count < leastTellingSize.count) {
        return warnings;
    }
    const auto measured = [](const SimulatedRow& row) { return row.measured.busBandwidth; };
    const double best = measured(std::ranges::max(rows, {}, measured));
    // A sound pair of nodes may still run a ring, which sends 2(n − 1)/n times as much as the tree.
    const double ranks = jobSizes(scenario).front();
    const double possible =
        rows.back().busBandwidth / (usesTwoNodeTree(scenario, table) ? 2 * (ranks - 1) / ranks : 1);
    if (best < leastHealthyShare * possible) {
        warnings.push_back("The log reaches " + gigabytes(best) + ", only " + formatPercent(best / possible) +
                           " of the " + gigabytes(possible) +
                           " that this hardware should give. Either the cluster has fewer or slower NICs, or "
                           "something is wrong with it.");
    }
    if (measured(rows.back()) < best / 2) {
        warnings.push_back(
            "Bandwidth falls from " + gigabytes(best) + " to " + gigabytes(measured(rows.back())) + " at " +
            formatBytes(rows.back().measured.size) + ", which it does not on a sound cluster.");
    }
    return warnings;
}

} // namespace stallscope
