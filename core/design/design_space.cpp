#include "core/design/design_space.h"

#include "core/base/format.h"
#include "core/cost/bill.h"
#include "core/design/fabric_space.h"
#include "core/fabric/inventory.h"
#include "core/scenario/network_stacks.h"

namespace stallscope {
namespace {

/// The catalogue has no switches for a scheduled fabric, and TCP costs as much as RoCEv2.
constexpr std::array searchedStacks{"ultra-ethernet", "mrc", "infiniband", "spectrum-x", "roce"};

std::vector<const Preset*> stacksToTry(const Scenario& start, bool varies) {
    std::vector<const Preset*> stacks{nullptr};
    for (const char* name : searchedStacks) {
        if (varies && !matchesPreset(start, findPreset(name), 0)) {
            stacks.push_back(&findPreset(name));
        }
    }
    return stacks;
}

bool hasSwitchesFor(const FabricSpec& fabric, const Scenario& stack) {
    const SwitchChoice choice = chooseSwitches(fabric);
    const SwitchChip* chip = findSwitchChip(choice.radix, choice.cableRate, switchFamilyOf(stack));
    return chip != nullptr && (chip->trimsPackets || stack.protocol() != Protocol::Trimming);
}

std::string ratioText(double ratio) {
    return formatNumber(ratio) + ":1";
}

} // namespace

Scenario Design::appliedTo(Scenario scenario) const {
    const SwitchFamily before = switchFamilyOf(scenario);
    scenario.fabric = fabric;
    if (stack != nullptr) {
        scenario = withPreset(std::move(scenario), *stack);
        // Reduction is a feature of the switches.
        scenario.fabric.inNetworkReduction &= switchFamilyOf(scenario) == before;
    }
    return scenario;
}

std::vector<Design> listDesigns(const Scenario& start, const std::set<DesignVariable>& varied) {
    const std::vector<FabricSpec> fabrics = listFabrics(start, varied);
    std::vector<Design> designs{{start.fabric}};
    for (const Preset* stack : stacksToTry(start, varied.contains(DesignVariable::Stack))) {
        const Scenario withStack = stack != nullptr ? withPreset(start, *stack) : start;
        for (std::size_t id = stack != nullptr ? 0 : 1; id < fabrics.size(); ++id) {
            if (hasSwitchesFor(fabrics[id], withStack)) {
                designs.push_back({fabrics[id], stack, id});
            }
        }
    }
    return designs;
}

std::string describeStackOfDesign(const Scenario& scenario) {
    const Preset& nearest = nearestPreset(scenario, networkPresets, 0);
    Scenario balancedAsUsual = scenario;
    balancedAsUsual.routing.scheme = withPreset({}, nearest).routing.scheme;
    if (balancedAsUsual == scenario || !matchesPreset(balancedAsUsual, nearest, 0)) {
        return describeStack(scenario);
    }
    return std::string(nearest.label) + " + " +
           std::string(choiceOf("routing.scheme", scenario.routing.scheme).name);
}

std::string describeDesign(const Scenario& scenario) {
    const FabricSpec& fabric = scenario.fabric;
    const SwitchChoice choice = chooseSwitches(fabric);
    const int tiers = countTiers(fabric);
    std::string text = std::string(choiceOf("fabric.topology", fabric.topology).label) + ", " +
                       formatCount(tiers, "tier") + ", " + billOf(scenario).lines.front().item + ", " +
                       (choice.planes > 1 ? formatCount(choice.planes) + " × " : "") +
                       formatNumber(choice.cableRate.gbps, 4) + "G, ";
    if (!fabric.custom && tiers > 1) {
        const bool hasCoreRatio = tiers > 2 && !(fabric.hasSites() && fabric.siteRate);
        text += ratioText(fabric.oversubscription) +
                (hasCoreRatio && fabric.coreOversubscription != 1
                     ? ", core " + ratioText(fabric.coreOversubscription)
                     : "") +
                ", ";
    }
    return text + describeStackOfDesign(scenario) +
           (fabric.hasSites() ? ", " + formatCount(fabric.sites, "site") + " " +
                                    formatNumber(fabric.siteDistance.km) + " km apart"
                              : "");
}

} // namespace stallscope
