#pragma once

#include "core/design/requirements.h"
#include "core/scenario/presets.h"

namespace stallscope {

/// A fabric and a network stack.
struct Design {
    FabricSpec fabric;
    /// Null for the starting scenario's own.
    const Preset* stack = nullptr;
    /// The same for all designs that differ only in their stack.
    std::size_t fabricId = 0;

    Scenario appliedTo(Scenario scenario) const;
};

/// Every design that real switches and NICs can build with only those variables changed. The first is the
/// scenario's own, whether it can be built or not. docs/model/design-search.md has the rules.
std::vector<Design> listDesigns(const Scenario& start, const std::set<DesignVariable>& varied);

/// "MRC", "RoCEv2 + adaptive", "RoCEv2 with changes"
std::string describeStackOfDesign(const Scenario& scenario);
/// "Rail-optimized, 2 tiers, Tomahawk 5, 4 × 100G, 2:1, MRC"
std::string describeDesign(const Scenario& scenario);

} // namespace stallscope
