#include "core/fabric/inventory.h"

#include "core/base/format.h"
#include "core/fabric/bisection.h"
#include "core/scenario/custom_fabric.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

std::uint32_t maxPorts(const Fabric& fabric, Tier tier) {
    std::size_t most = 0;
    for (std::uint32_t index = 0; index < fabric.count(tier); ++index) {
        most = std::max(most, fabric.linksAt(fabric.vertexOf(tier, index)).size());
    }
    return static_cast<std::uint32_t>(most);
}

void noteRounding(std::vector<std::string>& warnings, const std::string& where, double down, double up,
                  double asked) {
    if (up > 0 && std::abs(down / up / asked - 1) > 0.005) {
        warnings.push_back("Uplinks are rounded to whole cables, so " + where + " oversubscribed " +
                           formatNumber(down / up) + ":1, not " + formatNumber(asked) + ":1.");
    }
}

void noteMissingSites(std::vector<std::string>& warnings, const ClosShape& shape, const FabricSpec& spec) {
    if (std::cmp_less(shape.sites, spec.sites)) {
        warnings.push_back("A site holds whole leaves and NVLink domains, so the GPUs fill " +
                           formatCount(shape.sites, "site") + ", not " + formatCount(spec.sites) +
                           ". Add GPUs, or lower fabric.nics_per_leaf.");
    }
}

std::string describeRate(DataRate rate) {
    return rate.gbps < 1000 ? formatNumber(rate.gbps) + " Gb/s" : formatNumber(rate.gbps / 1000, 4) + " Tb/s";
}

} // namespace

Inventory takeInventory(const Fabric& fabric) {
    Inventory inventory{.gpus = fabric.gpuCount(),
                        .leaves = fabric.count(Tier::Leaf),
                        .spines = fabric.count(Tier::Spine),
                        .cores = fabric.count(Tier::Core),
                        .cables = static_cast<std::uint32_t>(fabric.links().size()),
                        .bisection = bisectionBandwidth(fabric)};
    for (const Tier tier : {Tier::Leaf, Tier::Spine, Tier::Core}) {
        inventory.tiers += fabric.count(tier) > 0 ? 1 : 0;
        inventory.largestSwitchPorts = std::max(inventory.largestSwitchPorts, maxPorts(fabric, tier));
    }
    inventory.switchPorts = 2 * inventory.cables;
    for (GpuId gpu = 0; gpu < inventory.gpus; ++gpu) {
        inventory.nodes = std::max(inventory.nodes, fabric.vertices()[gpu].node + 1);
        inventory.switchPorts -= static_cast<std::uint32_t>(fabric.linksAt(gpu).size());
    }
    return inventory;
}

int countTiers(const FabricSpec& spec) {
    if (spec.custom) {
        return spec.custom->tiers();
    }
    const ClosShape shape(spec);
    return 1 + (shape.uplinks > 0 ? 1 : 0) + (shape.coreUplinks > 0 ? 1 : 0);
}

bool isCoreOversubscribed(const FabricSpec& spec) {
    if (!spec.hasSites() || !spec.siteRate) {
        return spec.coreOversubscription > 1;
    }
    const ClosShape shape(spec);
    return shape.sites > 1 &&
           shape.coreUplinks * shape.coreRate.gbps < shape.leavesPerPod * chooseSwitches(spec).cableRate.gbps;
}

std::vector<std::string> designWarnings(const Fabric& fabric, const FabricSpec& spec) {
    std::vector<std::string> warnings = spec.custom ? spec.custom->assumptions : std::vector<std::string>();
    const SwitchChoice switches = chooseSwitches(spec);
    for (const Tier tier : {Tier::Leaf, Tier::Spine, Tier::Core}) {
        if (const std::uint32_t ports = maxPorts(fabric, tier);
            std::cmp_greater(ports, switches.radix) && (spec.switchRadix || !spec.custom)) {
            warnings.push_back("A " + std::string(tierName(tier)) + " needs " + formatCount(ports) +
                               " ports, more than the switch radix of " + formatCount(switches.radix) + ".");
        }
    }
    if (!fabric.shape()) {
        return warnings;
    }
    const ClosShape& shape = *fabric.shape();
    noteRounding(warnings, "leaves are", shape.nicsPerLeaf, shape.uplinks, spec.oversubscription);
    if (shape.sites == 1 || !spec.siteRate) {
        noteRounding(warnings, "the core is", shape.leavesPerPod, shape.coreUplinks,
                     spec.coreOversubscription);
    }
    noteMissingSites(warnings, shape, spec);
    if (shape.uplinks > 0 && spec.spines > static_cast<int>(shape.uplinks)) {
        warnings.push_back("A leaf has " + formatCount(shape.uplinks, "uplink") +
                           ", so only that many of the " + formatCount(*spec.spines) + " spines are built.");
    }
    if (shape.coreUplinks > 0 && spec.cores > static_cast<int>(shape.coresPerCopy)) {
        warnings.push_back("The spines can reach " + formatCount(shape.coresPerCopy, "core") +
                           ", so only that many of the " + formatCount(*spec.cores) + " are built.");
    }
    if (!spec.switchRadix && switches.chip == nullptr) {
        warnings.push_back("No known switch has " + describePorts(switches) + ".");
    }
    if (spec.nicsPerNode > spec.gpusInNode()) {
        warnings.push_back("A GPU uses one NIC, so only " + formatCount(spec.gpusInNode()) +
                           " are built into a node. For more ports, add planes.");
    }
    if (spec.scaleUpDomain && *spec.scaleUpDomain != spec.gpusInDomain()) {
        warnings.push_back("An NVLink domain holds whole nodes, so it has " +
                           formatCount(spec.gpusInDomain(), "GPU") + ".");
    }
    if (shape.uplinks == 0 && shape.nodes > 1) {
        warnings.push_back(std::string(shape.copies > shape.planes ? "Each rail fits" : "All GPUs fit") +
                           " under one leaf, so there are no spines, and load balancing and oversubscription "
                           "have no effect.");
    } else if (shape.uplinks > 0 && shape.coreUplinks == 0 &&
               (spec.topology == Topology::FatTree || spec.tiers == 3)) {
        warnings.emplace_back("All leaves fit in one pod, so there is no third tier.");
    }
    return warnings;
}

std::string describeSites(const Fabric& fabric, const FabricSpec& spec) {
    return formatCount(fabric.shape()->sites, "site") + ", " + formatNumber(spec.siteDistance.km) +
           " km apart, with " + describeRate(fabric.shape()->siteRate()) + " out of each";
}

std::string describeInventory(const Inventory& inventory, const Scenario& scenario) {
    return formatCount(inventory.switches(), "switch", "switches") +
           (scenario.fabric.custom ? "" : " of " + describeSwitches(scenario)) + " · " +
           formatCount(inventory.switchPorts, "port") + " · " + formatCount(inventory.cables, "link") +
           " · bisection " + describeRate(inventory.bisection);
}

} // namespace stallscope
