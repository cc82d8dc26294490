#pragma once

#include "core/scenario/parameters/parameter.h"

#include <vector>

/// The parts of `parameters()`, one for each part of a scenario.
namespace stallscope {

std::vector<Parameter> generalParameters();
std::vector<Parameter> fabricParameters();
std::vector<Parameter> siteParameters();
std::vector<Parameter> routingParameters();
std::vector<Parameter> transportParameters();
std::vector<Parameter> failoverParameters();
std::vector<Parameter> flowControlParameters();
std::vector<Parameter> libraryParameters();
std::vector<Parameter> lossParameters();
std::vector<Parameter> reliabilityParameters();
std::vector<Parameter> jobParameters();
std::vector<Parameter> splitParameters();
std::vector<Parameter> trainingParameters();
std::vector<Parameter> modelParameters();
std::vector<Parameter> faultParameters();
std::vector<Parameter> priceParameters();

std::vector<Choice> algorithmChoices();

inline std::string_view needsSites(const Scenario& scenario, Indices /*unused*/) {
    return scenario.fabric.hasSites() ? "" : "There is one site.";
}

inline bool trainsModel(const Scenario& scenario, Indices at) {
    return scenario.jobs[at[0]].workload == Workload::Model;
}

inline std::string_view needsExperts(const Scenario& scenario, Indices at) {
    return scenario.jobs[at[0]].model.hasExperts() ? "" : "The model is dense.";
}

/// For the settings that only a mixture of experts shows.
inline bool trainsExperts(const Scenario& scenario, Indices at) {
    return trainsModel(scenario, at) && scenario.jobs[at[0]].model.experts > 1;
}

inline std::string_view needsOwnSplit(const Scenario& scenario, Indices at) {
    return scenario.jobs[at[0]].model.choosesSplit ? "The split is chosen automatically." : "";
}

inline std::string_view needsQueues(const Scenario& scenario, Indices /*unused*/) {
    return scenario.routing.scheme == RoutingScheme::Scheduled ? "Credits keep the fabric's queues short."
                                                               : "";
}

} // namespace stallscope
