#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/scenario/custom_fabric.h"
#include "core/scenario/editing.h"
#include "core/scenario/efficiency_curve.h"
#include "core/scenario/fault_place.h"

namespace stallscope {
namespace {

std::string jobPath(std::size_t job, std::string_view key) {
    return "jobs." + std::to_string(job) + "." + std::string(key);
}

void validateGpuList(const Scenario& scenario, std::size_t job) {
    std::vector<bool> seen(scenario.fabric.gpus);
    for (const GpuId gpu : scenario.jobs[job].gpuIds) {
        if (gpu >= seen.size()) {
            throw InputError(jobPath(job, "gpu_ids"), "there is no gpu" + std::to_string(gpu) +
                                                          "; fabric.gpus allows 0 to " +
                                                          std::to_string(seen.size() - 1));
        }
        if (seen[gpu]) {
            throw InputError(jobPath(job, "gpu_ids"), "gpu" + std::to_string(gpu) + " is listed twice");
        }
        seen[gpu] = true;
    }
}

} // namespace

void validate(const Scenario& scenario) {
    validateCustomFabric(scenario.fabric);
    const EfficiencyCurve readable(scenario.transport.efficiencyBySize);
    if (scenario.jobs.empty()) {
        throw InputError("jobs", "there must be at least one job");
    }
    for (std::size_t job = 0; job < scenario.jobs.size(); ++job) {
        const JobSpec& spec = scenario.jobs[job];
        if (spec.gpuIds.empty() && spec.gpus > scenario.fabric.gpus) {
            throw InputError(jobPath(job, "gpus"), formatCount(*spec.gpus) + " is more than the " +
                                                       formatCount(scenario.fabric.gpus) + " of fabric.gpus");
        }
        validateGpuList(scenario, job);
    }
    for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
        if (const FaultSpec& fault = scenario.faults[index]; !canStrike(fault.kind, placeKindOf(fault.at))) {
            throw InputError("faults." + std::to_string(index) + ".at",
                             inQuotes(fault.at) + " is not allowed for " +
                                 std::string(choiceOf("faults.0.kind", fault.kind).name) +
                                 "; use random, or " + std::string(describePlaces(fault.kind)));
        }
    }
    if (const TransportSpec& transport = scenario.transport;
        transport.pfcXoff && transport.pfcXon > transport.pfcXoff) {
        throw InputError("transport.pfc_xon_bytes", formatBytes(*transport.pfcXon) + " is more than the " +
                                                        formatBytes(*transport.pfcXoff) +
                                                        " of transport.pfc_xoff_bytes");
    }
}

} // namespace stallscope
