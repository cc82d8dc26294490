#include "core/imports/benchmark/benchmark_scenario.h"

#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/scenario/editing.h"
#include "core/scenario/jobs.h"

#include <array>

namespace stallscope {
namespace {

/// The longest name that matches, since "GB200" holds "B200" too.
std::optional<GpuType> findGpuType(std::string_view model) {
    std::optional<GpuType> found;
    for (const Gpu& gpu : gpuCatalogue()) {
        if (lowerCase(model).find(gpu.name) != std::string::npos &&
            (!found || gpu.name.size() > gpuOf(*found).name.size())) {
            found = static_cast<GpuType>(&gpu - gpuCatalogue().data());
        }
    }
    return found;
}

} // namespace

Scenario benchmarkScenario(const BenchmarkLog& log) {
    Scenario scenario;
    FabricSpec& fabric = scenario.fabric;
    std::vector<std::string> assumed;
    fabric.gpuType = findGpuType(log.gpu).value_or(fabric.gpuType);
    fabric.gpus = log.ranks.value_or(fabric.gpusInNode());
    if (!log.ranks) {
        assumed.push_back("The log does not list the ranks, so the GPU count is " + formatCount(fabric.gpus) +
                          "; set the correct count.");
    }
    const auto maxInNode = static_cast<int>(findSetting("fabric.gpus_per_node").parameter->allowed.high);
    fabric.gpusPerNode = std::min(log.nodes ? (fabric.gpus + *log.nodes - 1) / *log.nodes
                                            : std::min(fabric.gpus, fabric.gpusInNode()),
                                  maxInNode);
    if (!log.nodes) {
        assumed.push_back("The log does not list the nodes, so each node has " +
                          formatCount(fabric.gpusInNode(), "GPU") + ".");
    }
    if (log.groups > 1) {
        assumed.push_back("The ranks ran in " + formatCount(static_cast<double>(log.groups), "group") +
                          " at the same time; only one is simulated.");
    }
    assumed.push_back("A log does not describe its network, so each GPU has a NIC of " +
                      formatNumber(fabric.portRate().gbps) + " Gb/s and NVLink of " +
                      formatCount(fabric.nominalScaleUpRate().gbps) +
                      " Gb/s, on non-blocking rails with adaptive routing.");
    scenario.description = join(assumed, " ");
    fabric.topology = Topology::RailOptimized;
    scenario.routing.scheme = RoutingScheme::Adaptive;

    scenario.loss.rate = {0};
    scenario.runs = 20;
    const auto first = std::ranges::find_if(
        log.tables, [](const BenchmarkTable& table) { return table.kind().has_value(); });
    return first == log.tables.end() ? scenario : runningTable(scenario, *first);
}

Scenario runningTable(Scenario scenario, const BenchmarkTable& table) {
    if (!table.kind()) {
        throw InputError({},
                         table.collective.empty()
                             ? "the log does not name the collective, and its figures fit several; specify it"
                             : "the collective " + inQuotes(table.collective) + " is not simulated");
    }
    scenario.jobs.resize(1);
    JobSpec& job = scenario.jobs.front();
    job.workload = Workload::Collectives;
    job.compute = {};
    job.collectives = {
        {*table.kind(), std::nullopt, Bytes{std::max<std::int64_t>(table.largest().size.count, 1)}}};
    return scenario;
}

} // namespace stallscope
