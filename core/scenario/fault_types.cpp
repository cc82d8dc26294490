#include "core/scenario/fault_types.h"

#include "core/base/format.h"

#include <stdexcept>

namespace stallscope {

std::span<const FaultType> faultTypes() {
    using Fault = const FaultSpec&;
    constexpr auto slows = [](Fault fault) { return LinkDamage{.health = fault.capacity}; };
    constexpr auto cuts = [](Fault) { return LinkDamage{.health = 0}; };
    constexpr auto down = [](Fault) { return std::string("down"); };
    static constexpr auto types = std::to_array<FaultType>({
        {{"slow-gpu", "Slow GPU"},
         FaultTarget::Hosts,
         [](Fault fault) { return "slow ×" + formatNumber(fault.factor); }},
        {{"slow-nic", "Slow NIC"},
         FaultTarget::Hosts,
         [](Fault fault) { return "NIC at " + formatPercent(fault.capacity); },
         slows},
        {{"host-delay", "Host delay"},
         FaultTarget::Hosts,
         [](Fault fault) { return "host +" + formatDuration(fault.delay); }},
        {{"late-process", "Late process"},
         FaultTarget::Hosts,
         [](Fault fault) { return "late " + formatDuration(fault.pause); }},
        {{"degraded-link", "Degraded link"},
         FaultTarget::Links,
         [](Fault fault) { return formatPercent(fault.capacity) + " rate"; },
         slows},
        {{"lossy-link", "Lossy link"},
         FaultTarget::Links,
         [](Fault fault) { return "loses " + formatProbability(fault.loss); },
         [](Fault fault) { return LinkDamage{.loss = fault.loss.value}; }},
        {{"flapping-optic", "Flapping optic"},
         FaultTarget::Links,
         [](Fault fault) { return "flaps " + formatNumber(fault.flapsPerHour) + "/h"; }},
        {{"link-down", "Link down"}, FaultTarget::Links, down, cuts},
        {{"switch-down", "Switch down"}, FaultTarget::Switches, down, cuts},
    });
    return types;
}

const FaultType& typeOf(FaultKind kind) {
    const auto index = static_cast<std::size_t>(kind);
    return index < faultTypes().size() ? faultTypes()[index]
                                       : throw std::logic_error("a FaultKind lacks its row");
}

} // namespace stallscope
