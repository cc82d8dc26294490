#include "core/run/impairments.h"

#include "core/scenario/fault_types.h"
#include "core/transport/loss_units.h"

namespace stallscope {

std::vector<Impairment> impairmentsOf(std::span<const PlacedFault> faults, const Scenario& scenario) {
    std::vector<Impairment> impairments;
    for (const PlacedFault& fault : faults) {
        const auto healthOf = typeOf(fault.spec.kind).health;
        if (healthOf == nullptr && fault.spec.kind != FaultKind::LossyLink) {
            continue;
        }
        const double health = healthOf != nullptr ? healthOf(fault.spec) : 1;
        const double loss = healthOf != nullptr ? 0 : packetLossOf(fault.spec, scenario).value;
        for (const LinkId link : fault.links) {
            impairments.push_back({link, health, loss});
        }
    }
    return impairments;
}

} // namespace stallscope
