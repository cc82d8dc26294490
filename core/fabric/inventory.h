#pragma once

#include "core/fabric/fabric.h"

#include <cstdint>
#include <string>
#include <vector>

namespace stallscope {

/// What a fabric has. Each of the links that a port is broken out into counts as a cable; core/cost counts
/// parts.
struct Inventory {
    int tiers = 0;
    std::uint32_t gpus = 0;
    std::uint32_t nodes = 0;
    std::uint32_t leaves = 0;
    std::uint32_t spines = 0;
    std::uint32_t cores = 0;
    std::uint32_t switchPorts = 0; ///< in use
    std::uint32_t cables = 0;
    std::uint32_t largestSwitchPorts = 0;
    /// The most that the lower half of the GPUs can send to the upper half.
    DataRate bisection;

    std::uint32_t switches() const { return leaves + spines + cores; }
};

Inventory takeInventory(const Fabric& fabric);
/// The tiers of switches, without building the fabric.
int countTiers(const FabricSpec& spec);
/// By the core oversubscription, or by the site bandwidth where that is set.
bool isCoreOversubscribed(const FabricSpec& spec);

/// Where the design asks for more than its switches have, was rounded to be buildable, or rests on an
/// assumption.
std::vector<std::string> designWarnings(const Fabric& fabric, const FabricSpec& spec);

/// "2 sites, 10 km apart, with 12.8 Tb/s out of each". The fabric must have sites.
std::string describeSites(const Fabric& fabric, const FabricSpec& spec);
/// One line: the switches, ports, links and bisection.
std::string describeInventory(const Inventory& inventory, const Scenario& scenario);

} // namespace stallscope
