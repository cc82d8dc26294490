#include "core/hardware/switch_chips.h"

#include <algorithm>

namespace stallscope {

std::span<const SwitchChip> switchChips() {
    using enum SwitchFamily;
    static constexpr std::array chips{SwitchChip{Part::Tomahawk4, Ethernet, 256, {400}},
                                      SwitchChip{Part::Tomahawk5, Ethernet, 512, {800}, true},
                                      SwitchChip{Part::Tomahawk6, Ethernet, 512, {800}, true},
                                      SwitchChip{Part::Spectrum4, SpectrumX, 256, {800}},
                                      SwitchChip{Part::Quantum2, InfiniBand, 128, {800}},
                                      SwitchChip{Part::QuantumX800, InfiniBand, 144, {800}}};
    return chips;
}

const SwitchChip* findSwitchChip(int ports, DataRate rate, SwitchFamily family) {
    const auto found = std::ranges::find_if(switchChips(), [&](const SwitchChip& chip) {
        return chip.family == family && ports <= chip.maxPorts &&
               ports * rate.gbps <= chip.capacity().gbps * (1 + 1e-9);
    });
    return found == switchChips().end() ? nullptr : &*found;
}

} // namespace stallscope
