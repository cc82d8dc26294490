#pragma once

#include "core/hardware/switch_chips.h"
#include "core/scenario/scenario.h"

namespace stallscope {

/// The settings that go with the size of the switches, none of them left on auto.
struct SwitchChoice {
    int radix = 0;
    int nicsPerLeaf = 0;
    int planes = 1;
    /// Below the link speed where a NIC's port is broken out into planes.
    DataRate cableRate;
    /// True for a leaf-spine that has outgrown two tiers.
    bool addsTier = false;
    /// Null where the catalogue has no such switch.
    const SwitchChip* chip = nullptr;
};

/// With the radix on auto, the first design that real switches can build: a larger switch, then ports
/// broken out into planes, then one more tier. It changes no setting that has a value.
SwitchChoice chooseSwitches(const FabricSpec& spec);

/// Ports that face downwards: half of the radix, or fewer where there are more uplinks than downlinks.
int downPortsOf(int radix, double oversubscription);

/// "64 × 400G"
std::string describePorts(const SwitchChoice& choice);
/// "64 × 400G (Tomahawk 4)", and any breakout or added tier. The chip is one of the network stack's.
std::string describeSwitches(const Scenario& scenario);

} // namespace stallscope
