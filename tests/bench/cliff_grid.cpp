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

std::vector<Axis> allAxes() {
    Axis faults = choicesOf("faults.0.kind");
    faults.emplace_back();
    Axis losses;
    for (const char* rate : {"0", "1e-8", "1e-6", "1e-5", "1e-4", "1e-3", "0.01", "0.1", "0.5", "1"}) {
        losses.push_back(std::string("loss.rate=") + rate);
    }
    return {choicesOf("fabric.topology"),
            choicesOf("routing.scheme"),
            choicesOf("transport.protocol"),
            collectives(),
            faults,
            losses,
            {"loss.per=operation", "loss.per=packet"}};
}

} // namespace

CliffGrid::CliffGrid(int gpus, bool isImported) : gpus_(gpus), isImported_(isImported), axes_(allAxes()) {}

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
    Scenario scenario = defaultsWith({"fabric.gpus=" + std::to_string(gpus_), settingsOf(cell)});
    if (isImported_) {
        scenario.fabric = asImported(scenario.fabric);
    }
    return scenario;
}

} // namespace stallscope::test
