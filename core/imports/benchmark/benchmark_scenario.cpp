#include "core/imports/benchmark/benchmark_scenario.h"

#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/scenario/editing.h"
#include "core/scenario/jobs.h"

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
    const auto maxInNode = static_cast<int>(findSetting("fabric.gpus_per_node").parameter->allowed.high);
    fabric.gpusPerNode = std::min(log.nodes ? (fabric.gpus + *log.nodes - 1) / *log.nodes
                                            : std::min(fabric.gpus, fabric.gpusPerNode),
                                  maxInNode);
    if (!log.nodes) {
        assumed.push_back("The log does not tell the nodes, so each has " +
                          formatCount(fabric.gpusPerNode, "GPU") + ".");
    }
    if (log.groups > 1) {
        assumed.push_back("The ranks ran in " + formatCount(static_cast<double>(log.groups), "group") +
                          " side by side, and one is simulated alone.");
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

} // namespace stallscope
