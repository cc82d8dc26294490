#include "core/fabric/switch_choice.h"

#include "core/base/format.h"
#include "core/fabric/clos_shape.h"
#include "core/scenario/presets.h"

#include <bit>

namespace stallscope {
namespace {

constexpr int smallestRadix = 64;
constexpr int widestBreakout = 8;

/// A site that is smaller than a leaf gets a leaf of its own all the same.
int usualNicsPerLeaf(const FabricSpec& spec, int radix) {
    const int ports = downPortsOf(radix, spec.oversubscription);
    if (!spec.hasSites()) {
        return ports;
    }
    const int domains = divideRoundingUp(divideRoundingUp(spec.gpus, spec.gpusInDomain()), spec.sites);
    const int nodes = domains * (spec.gpusInDomain() / spec.gpusInNode());
    return std::min(ports, nodes * (spec.hasRails() ? 1 : spec.nicsInNode()));
}

SwitchChoice choiceWith(const FabricSpec& spec, int radix, int breakout = 1, bool addsTier = false) {
    const DataRate cableRate{spec.portRate().gbps / breakout};
    return {.radix = radix,
            .nicsPerLeaf = spec.nicsPerLeaf.value_or(usualNicsPerLeaf(spec, radix)),
            .planes = spec.planes.value_or(breakout),
            .cableRate = cableRate,
            .addsTier = addsTier,
            .chip = findSwitchChip(radix, cableRate)};
}

std::optional<SwitchChoice> findSmallestThatFits(const FabricSpec& spec, int breakout, bool addsTier) {
    for (int radix = smallestRadix;; radix *= 2) {
        const SwitchChoice choice = choiceWith(spec, radix, breakout, addsTier);
        if (choice.chip == nullptr) {
            return std::nullopt;
        }
        if (std::cmp_less_equal(ClosShape(spec, choice).largestSwitchPorts(), radix)) {
            return choice;
        }
    }
}

} // namespace

SwitchChoice chooseSwitches(const FabricSpec& spec) {
    if (spec.switchRadix || spec.custom) {
        return choiceWith(spec, spec.switchRadix.value_or(smallestRadix));
    }
    // Planes and pods would each get the given spines, which multiplies them.
    const int widest = spec.planes || spec.spines ? 1 : widestBreakout;
    const bool mayAddTier = spec.topology == Topology::LeafSpine && !spec.spines && !spec.hasSites();
    for (const bool addsTier : {false, mayAddTier}) {
        for (int breakout = 1; breakout <= widest; breakout *= 2) {
            if (const std::optional<SwitchChoice> choice = findSmallestThatFits(spec, breakout, addsTier)) {
                return *choice;
            }
        }
    }
    int largest = smallestRadix;
    while (findSwitchChip(2 * largest, spec.portRate()) != nullptr) {
        largest *= 2;
    }
    return choiceWith(spec, largest);
}

int downPortsOf(int radix, double oversubscription) {
    const auto fewer = static_cast<unsigned>(radix * oversubscription / (1 + oversubscription));
    return std::max(1, oversubscription >= 1 ? radix / 2 : static_cast<int>(std::bit_floor(fewer)));
}

std::string describePorts(const SwitchChoice& choice) {
    return formatCount(choice.radix) + " × " + formatNumber(choice.cableRate.gbps, 4) + "G";
}

std::string describeSwitches(const Scenario& scenario) {
    const FabricSpec& spec = scenario.fabric;
    const SwitchChoice choice = chooseSwitches(spec);
    const SwitchChip* chip = findSwitchChip(choice.radix, choice.cableRate, switchFamilyOf(scenario));
    std::string text = describePorts(choice);
    if (chip != nullptr && choice.radix >= smallestRadix / 2 &&
        (std::has_single_bit(static_cast<unsigned>(choice.radix)) || choice.radix == chip->maxPorts)) {
        text += " (" + std::string(chip->name()) + ")";
    } else if (spec.switchRadix) {
        text = "up to " + text;
    }
    if (choice.cableRate != spec.portRate()) {
        text += ", each " + formatNumber(spec.portRate().gbps, 4) + "G NIC broken out into " +
                formatCount(choice.planes, "plane");
    }
    return text + (choice.addsTier ? ", with a third tier added" : "");
}

} // namespace stallscope
