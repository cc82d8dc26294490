#include "tests/bench/cliff_grid.h"

#include "tests/support/fabrics.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

using Axis = std::vector<std::string>;

Axis choicesOf(const std::string& key) {
    Axis axis;
    for (const Choice& choice : findSetting(key).parameter->offeredChoices()) {
        axis.push_back(key + "=" + std::string(choice.name));
    }
    return axis;
}

Axis collectives() {
    const std::string key = "jobs.0.collectives.0.";
    const Axis kinds = choicesOf(key + "kind");
    const Axis algorithms = choicesOf(key + "algorithm");
    Axis axis{kinds.front()};
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
        for (std::size_t algorithm = 0; algorithm < algorithms.size(); ++algorithm) {
            if (algorithm == 0 ||
                canRun(static_cast<Algorithm>(algorithm), static_cast<CollectiveKind>(kind))) {
                axis.push_back(kinds[kind] + "; " + algorithms[algorithm] +
                               (static_cast<Algorithm>(algorithm) == Algorithm::Sharp
                                    ? "; fabric.in_network_reduction=on"
                                    : ""));
            }
        }
    }
    return axis;
}

/// A word that starts with one of these is no setting.
constexpr std::string_view presetWord = "preset ";
constexpr std::string_view jobsWord = "jobs ";

Axis workloads() {
    Axis axis = collectives();
    for (const char* model : {"llama3-70b", "llama3-405b", "deepseek-v3"}) {
        axis.push_back(std::string(presetWord) + model);
    }
    axis.emplace_back("jobs.0.workload=inference");
    return axis;
}

/// Copies of the first job, of a node or more each.
Axis tenants(int gpus) {
    Axis axis;
    for (const int count : {4, std::min(gpus / 16, 200)}) {
        for (const char* placement : {"packed", "random"}) {
            axis.push_back(std::string("jobs.0.placement=") + placement + "; " + std::string(jobsWord) +
                           std::to_string(count));
        }
    }
    return axis;
}

std::vector<Axis> allAxes(int gpus, Cluster cluster) {
    Axis faults = choicesOf("faults.0.kind");
    faults.emplace_back();
    Axis losses;
    for (const char* rate : {"0", "1e-8", "1e-6", "1e-5", "1e-4", "1e-3", "0.01", "0.1", "0.5", "1"}) {
        losses.push_back(std::string("loss.rate=") + rate);
    }
    return {choicesOf("fabric.topology"),
            choicesOf("routing.scheme"),
            choicesOf("transport.protocol"),
            workloads(),
            faults,
            losses,
            {"loss.per=operation", "loss.per=packet"},
            {"", "", "fabric.sites=2"},
            cluster == Cluster::ManyJobs ? tenants(gpus) : Axis{""}};
}

} // namespace

CliffGrid::CliffGrid(int gpus, Cluster cluster)
    : gpus_(gpus), isImported_(cluster == Cluster::Imported), axes_(allAxes(gpus, cluster)) {}

CliffGrid::Cell CliffGrid::draw(RandomStream& random) const {
    Cell cell;
    for (const Axis& axis : axes_) {
        cell.push_back(random.below(static_cast<std::uint32_t>(axis.size())));
    }
    return cell;
}

std::string CliffGrid::settingsOf(const Cell& cell) const {
    std::vector<std::string> settings;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
        settings.push_back(axes_[axis][cell[axis]]);
    }
    std::erase(settings, "");
    return join(settings, "; ");
}

Scenario CliffGrid::scenarioOf(const Cell& cell) const {
    const std::string all = settingsOf(cell);
    std::vector<std::string> presets;
    Overrides settings{"fabric.gpus=" + std::to_string(gpus_)};
    int jobs = 1;
    for (const std::string_view part : split(all, ';')) {
        const std::string word(trimmed(part));
        if (word.starts_with(presetWord)) {
            presets.push_back(word.substr(presetWord.size()));
        } else if (word.starts_with(jobsWord)) {
            jobs = std::stoi(word.substr(jobsWord.size()));
        } else {
            settings.push_back(word);
        }
    }
    Scenario scenario = withPresets({}, presets, settings);
    scenario = withJobs(scenario, jobs, scenario.jobs.front().placement);
    if (isImported_) {
        scenario.fabric = asImported(scenario.fabric);
    }
    return scenario;
}

} // namespace stallscope::test
