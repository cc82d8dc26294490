#include "core/scenario/fault_types.h"

#include "core/base/format.h"
#include "core/base/text.h"
#include "core/scenario/fec_histogram.h"

#include <stdexcept>

namespace stallscope {
namespace {

bool isNumbered(std::string_view text, std::string_view word) {
    const std::string name = foldedName(text);
    return name.size() > word.size() && name.starts_with(word) &&
           name.find_first_not_of("0123456789", word.size()) == std::string::npos;
}

bool namesSwitch(std::string_view text) {
    return isNumbered(text, "leaf") || isNumbered(text, "spine") || isNumbered(text, "core");
}

std::string tagOfLossyLink(const FaultSpec& fault) {
    if (fault.lossPer == LinkLossUnit::Packet) {
        return "loses " + formatProbability(fault.loss);
    }
    if (fault.lossPer == LinkLossUnit::FecHistogram) {
        return "FEC fails " + formatScientific(FecHistogram(fault.fecHistogram).codewordFailure().value);
    }
    return "BER " + formatScientific(fault.loss.value) +
           (fault.lossPer == LinkLossUnit::Bit ? "" : " pre-FEC");
}

} // namespace

std::span<const FaultType> faultTypes() {
    using Fault = const FaultSpec&;
    constexpr auto slows = [](Fault fault) { return fault.capacity; };
    constexpr auto cuts = [](Fault) { return 0.0; };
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
         [](Fault fault) { return "late " + formatDuration(fault.hostStall); }},
        {{"degraded-link", "Degraded link"},
         FaultTarget::Links,
         [](Fault fault) { return formatPercent(fault.capacity) + " rate"; },
         slows},
        {{"lossy-link", "Lossy link"}, FaultTarget::Links, tagOfLossyLink},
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

PlaceKind placeKindOf(std::string_view at) {
    if (foldedName(at) == "random") {
        return PlaceKind::Random;
    }
    if (isNumbered(at, "gpu")) {
        return PlaceKind::Gpu;
    }
    if (isNumbered(at, "node")) {
        return PlaceKind::Node;
    }
    if (namesSwitch(at)) {
        return PlaceKind::Switch;
    }
    const std::vector<std::string_view> parts = split(at, '#');
    const std::vector<std::string_view> ends = split(parts.front(), '-');
    const auto namesEnd = [](std::string_view end) { return isNumbered(end, "gpu") || namesSwitch(end); };
    const bool isLink = ends.size() == 2 && std::ranges::all_of(ends, namesEnd) &&
                        (parts.size() == 1 || (parts.size() == 2 && isNumbered(parts.back(), "")));
    return isLink ? PlaceKind::Link : PlaceKind::Unreadable;
}

bool canAffect(FaultKind kind, PlaceKind place) {
    if (place == PlaceKind::Unreadable || place == PlaceKind::Random) {
        return place == PlaceKind::Random;
    }
    if (typeOf(kind).target == FaultTarget::Hosts) {
        return place == PlaceKind::Gpu || place == PlaceKind::Node;
    }
    return typeOf(kind).target == FaultTarget::Links || place == PlaceKind::Switch;
}

std::string_view describePlaces(FaultKind kind) {
    if (typeOf(kind).target == FaultTarget::Hosts) {
        return "a GPU or a node, such as gpu17 or node2";
    }
    return typeOf(kind).target == FaultTarget::Switches
               ? "a switch, such as spine1"
               : "a link such as leaf3-spine1, or a switch, GPU or node";
}

Seconds longestOutageOf(std::span<const FaultSpec> faults) {
    Milliseconds longest{};
    for (const FaultSpec& fault : faults) {
        longest = std::max(longest, fault.kind == FaultKind::FlappingOptic ? fault.outage : Milliseconds{});
    }
    return longest;
}

} // namespace stallscope
