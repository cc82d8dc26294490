#pragma once

#include "core/fabric/fabric.h"

namespace stallscope {

/// The switches of one tier. All are the model that the fullest of them needs.
struct SwitchGroup {
    double count = 0;
    int ports = 0;
    /// The mean over those ports.
    DataRate portRate;
};

/// Links that are cabled alike.
struct LinkGroup {
    /// `Tier::Gpu` for a NIC.
    Tier lower = Tier::Gpu;
    Tier upper = Tier::Leaf;
    DataRate rate;
    Metres length;
    bool isCopper = false;
    double count = 0;
};

/// What a fabric asks for, before any part is chosen.
struct FabricNeeds {
    /// By tier.
    std::array<SwitchGroup, tierCount> switches;
    std::vector<LinkGroup> links;
    /// The links that share a NIC's one port.
    int linksPerNic = 1;
};

/// Without building the fabric, so it is quick at any size.
FabricNeeds findFabricNeeds(const Scenario& scenario);

} // namespace stallscope
