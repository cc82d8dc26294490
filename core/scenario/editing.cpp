#include "core/scenario/editing.h"

#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/scenario/custom_fabric.h"
#include "core/scenario/efficiency_curve.h"
#include "core/scenario/fault_types.h"
#include "core/scenario/jobs.h"
#include "core/scenario/parameters/lists.h"
#include "core/scenario/parameters/value_text.h"

#include <algorithm>

namespace stallscope {
namespace {

void scaleJobs(Scenario& scenario, int gpusBefore) {
    const int gpus = scenario.fabric.gpus;
    for (JobSpec& job : scenario.jobs) {
        if (job.gpus) {
            const auto scaled = static_cast<int>(std::int64_t{*job.gpus} * gpus / gpusBefore);
            const bool wasWhole = *job.gpus % scenario.fabric.gpusPerNode == 0 && *job.gpus < gpusBefore;
            job.gpus = std::clamp(wasWhole ? inWholeNodes(scaled, scenario.fabric) : scaled, 1, gpus);
        }
        if (std::erase_if(job.gpuIds, [&](GpuId gpu) { return gpu >= static_cast<GpuId>(gpus); }) > 0 &&
            job.gpuIds.empty()) {
            job.gpuIds = {static_cast<GpuId>(gpus - 1)};
        }
    }
}

void addMissingElements(Scenario& scenario, const Setting& setting) {
    for (const ScenarioList& list : scenarioLists()) {
        if (!list.holds(*setting.parameter)) {
            continue;
        }
        const std::size_t index = setting.indices.at(list.depth());
        const std::size_t size = list.size(scenario, setting.indices);
        if (index > size || index >= list.most) {
            throw InputError(setting.path(), "there is no element " + std::to_string(index) +
                                                 "; use an index from 0 to " +
                                                 std::to_string(std::min(size, list.most - 1)));
        }
        list.resize(scenario, setting.indices, std::max(size, index + 1));
    }
}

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

Scenario withSetting(Scenario scenario, const Setting& setting, const Value& value) {
    const int gpusBefore = scenario.fabric.gpus;
    setting.assign(scenario, value);
    if (scenario.fabric.custom && setting.parameter->key == "fabric.gpus_per_node") {
        resizeNodes(scenario.fabric);
    }
    if (scenario.fabric.gpus != gpusBefore) {
        scaleJobs(scenario, gpusBefore);
    }
    if (scenario.fabric.topology != Topology::Custom) {
        scenario.fabric.custom = {};
    }
    if (setting.parameter->key == "faults.#.kind") {
        FaultSpec& fault = scenario.faults[setting.indices[0]];
        fault.at = canAffect(fault.kind, placeKindOf(fault.at)) ? fault.at : FaultSpec{}.at;
    }
    return scenario;
}

Scenario withOverrides(Scenario scenario, std::span<const std::string> assignments) {
    for (const std::string_view assignment : assignments) {
        const std::size_t equals = assignment.find('=');
        if (equals == std::string_view::npos) {
            throw InputError("--set", inQuotes(assignment) + " is not KEY=VALUE, such as fabric.gpus=512");
        }
        const Setting setting = findSetting(assignment.substr(0, equals));
        const Value value = parseValue(setting, assignment.substr(equals + 1));
        addMissingElements(scenario, setting);
        if (setting.parameter->key == "faults.#.kind") {
            // A place that was typed and does not fit is an error, and is not quietly dropped.
            setting.assign(scenario, value);
        } else {
            scenario = withSetting(std::move(scenario), setting, value);
        }
    }
    validate(scenario);
    return scenario;
}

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
        if (const FaultSpec& fault = scenario.faults[index]; !canAffect(fault.kind, placeKindOf(fault.at))) {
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
