#include "core/scenario/editing.h"

#include "core/base/format.h"
#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/scenario/custom_fabric.h"
#include "core/scenario/efficiency_curve.h"
#include "core/scenario/fault_types.h"
#include "core/scenario/fec_histogram.h"
#include "core/scenario/jobs.h"
#include "core/scenario/parameters/lists.h"
#include "core/scenario/parameters/value_text.h"

#include <algorithm>

namespace stallscope {
namespace {

/// The jobs keep what was asked for, so that going back to the old count gives the old scenario.
void rememberClusterSize(Scenario& scenario, int gpusBefore) {
    for (JobSpec& job : scenario.jobs) {
        const int sizedFor = job.sizedFor.value_or(gpusBefore);
        const bool differs = (job.gpus || !job.gpuIds.empty()) && sizedFor != scenario.fabric.gpus;
        job.sizedFor = differs ? std::optional(sizedFor) : std::nullopt;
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

void validateJobSize(const Scenario& scenario, std::size_t job) {
    const JobSpec& spec = scenario.jobs[job];
    const int limit = spec.sizedFor.value_or(scenario.fabric.gpus);
    const std::string limitKey = spec.sizedFor ? jobPath(job, "sized_for_gpus") : "fabric.gpus";
    if (spec.gpuIds.empty() && spec.gpus > limit) {
        throw InputError(jobPath(job, "gpus"), formatCount(*spec.gpus) + " is more than the " +
                                                   formatCount(limit) + " of " + limitKey);
    }
    std::vector<bool> seen(limit);
    for (const GpuId gpu : spec.gpuIds) {
        if (gpu >= seen.size()) {
            throw InputError(jobPath(job, "gpu_ids"), "there is no gpu" + std::to_string(gpu) + "; " +
                                                          limitKey + " allows 0 to " +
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
    if (setting.parameter->key == "jobs.#.gpus" || setting.parameter->key == "jobs.#.gpu_ids") {
        // A new size or list is meant for the cluster as it is.
        fitJob(scenario.jobs.at(setting.indices[0]), scenario.fabric);
    }
    setting.assign(scenario, value);
    if (scenario.fabric.custom && setting.parameter->key == "fabric.gpus_per_node") {
        resizeNodes(scenario.fabric);
    }
    if (scenario.fabric.gpus != gpusBefore) {
        rememberClusterSize(scenario, gpusBefore);
    }
    if (scenario.fabric.topology != Topology::Custom && scenario.fabric.custom) {
        // The audit's faults are of the imported cables.
        std::erase_if(scenario.faults, [&](const FaultSpec& fault) {
            return !scenario.fabric.custom->warnings.empty() && placeKindOf(fault.at) == PlaceKind::Link;
        });
        scenario.fabric.custom = {};
    }
    if (setting.parameter->key == "jobs.#.model.microbatches") {
        // Each follows from the other, so the one that is set last holds.
        scenario.jobs[setting.indices[0]].model.globalBatch.reset();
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
        validateJobSize(scenario, job);
    }
    for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
        if (const FaultSpec& fault = scenario.faults[index]; !canAffect(fault.kind, placeKindOf(fault.at))) {
            throw InputError("faults." + std::to_string(index) + ".at",
                             inQuotes(fault.at) + " is not allowed for " +
                                 std::string(choiceOf("faults.0.kind", fault.kind).name) +
                                 "; use random, or " + std::string(describePlaces(fault.kind)));
        }
        if (const FaultSpec& fault = scenario.faults[index];
            fault.kind == FaultKind::LossyLink && fault.lossPer == LinkLossUnit::FecHistogram) {
            const FecHistogram counts(fault.fecHistogram,
                                      "faults." + std::to_string(index) + ".fec_histogram");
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
