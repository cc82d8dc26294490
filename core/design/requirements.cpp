#include "core/design/requirements.h"

#include "core/base/input_error.h"
#include "core/base/text.h"
#include "core/review/loss_budget.h"
#include "core/scenario/presets.h"

namespace stallscope {

std::set<DesignVariable> allDesignVariables() {
    std::set<DesignVariable> all;
    for (std::size_t index = 0; index < designVariables.size(); ++index) {
        all.insert(static_cast<DesignVariable>(index));
    }
    return all;
}

std::set<DesignVariable> readDesignVariables(std::span<const std::string> names, const std::string& place) {
    std::set<DesignVariable> variables;
    const std::string list = join(names, ",");
    for (const std::string_view typed : split(list, ',')) {
        const std::string name = foldedName(typed);
        const auto* found = std::ranges::find_if(
            designVariables, [&](const Choice& variable) { return foldedName(variable.name) == name; });
        if (found != designVariables.end()) {
            variables.insert(static_cast<DesignVariable>(found - designVariables.begin()));
        } else if (name == "all") {
            variables = allDesignVariables();
        } else if (name != "none" && !names.empty()) {
            std::string allowed;
            for (const Choice& variable : designVariables) {
                allowed += std::string(variable.name) + ", ";
            }
            throw InputError(place, inQuotes(typed) + " is not allowed; use " + allowed + "all or none");
        }
    }
    return variables;
}

double readMaxSlowdown(std::string_view text, const std::string& place) {
    const double limit = readBudgetLimit(BudgetFigure::Slowdown, text, place);
    if (limit >= 1 && text.find('%') == std::string_view::npos) {
        throw InputError(place, inQuotes(text) + " is ambiguous; add a percent sign, as in 3%");
    }
    return limit;
}

std::string workloadName(const Scenario& scenario, std::size_t job) {
    const JobSpec& spec = scenario.jobs.at(job);
    if (!trimmed(spec.name).empty()) {
        return spec.name;
    }
    const Preset& nearest = nearestPreset(scenario, workloadPresets, job);
    if (matchesPreset(scenario, nearest, job)) {
        return std::string(nearest.label);
    }
    const ModelSpec usual = withPreset({}, nearest).jobs.front().model;
    const bool isThatModel =
        std::tie(usual.layers, usual.hidden, usual.ffn, usual.experts) ==
        std::tie(spec.model.layers, spec.model.hidden, spec.model.ffn, spec.model.experts);
    return isThatModel ? std::string(nearest.label) + " with changes" : "Your model";
}

JobSpec asWorkload(const Scenario& scenario, std::size_t job) {
    JobSpec workload = scenario.jobs.at(job);
    workload.name = workloadName(scenario, job);
    workload.gpus = workload.sizedFor = std::nullopt;
    workload.gpuIds.clear();
    return workload;
}

JobSpec workloadOfPreset(std::string_view name, const std::string& place) {
    std::vector<std::string> names;
    for (const Preset& preset : presets()) {
        if (preset.group.key == workloadPresets) {
            if (foldedName(preset.name) == foldedName(name)) {
                return asWorkload(withPreset({}, preset), 0);
            }
            names.emplace_back(preset.name);
        }
    }
    throw InputError(place,
                     inQuotes(name) + " is not allowed; use a scenario, or one of " + join(names, ", "));
}

std::vector<DesignWorkload> workloadsOn(const Scenario& scenario, const Requirements& requirements) {
    const std::size_t job = std::min(requirements.job, scenario.jobs.size() - 1);
    std::vector<DesignWorkload> workloads{{workloadName(scenario, job), scenario, job}};
    for (const JobSpec& spec : requirements.workloads) {
        DesignWorkload& added = workloads.emplace_back(DesignWorkload{spec.name, scenario});
        added.scenario.jobs = {spec};
        added.scenario.jobs.front().placement = scenario.jobs[job].placement;
        added.scenario.jobs.front().model.acrossSites = scenario.jobs[job].model.acrossSites;
    }
    return workloads;
}

} // namespace stallscope
