#include "core/hardware/switch_chips.h"

#include <algorithm>
#include <array>

namespace stallscope {

const SwitchChip* findSwitchChip(int ports, DataRate rate) {
    static constexpr std::array chips{SwitchChip{"Tomahawk 4", {25'600}, 256},
                                      SwitchChip{"Tomahawk 5", {51'200}, 512},
                                      SwitchChip{"Tomahawk 6", {102'400}, 512}};
    const auto* found = std::ranges::find_if(chips, [&](const SwitchChip& chip) {
        return ports <= chip.maxPorts && ports * rate.gbps <= chip.capacity.gbps;
    });
    return found == chips.end() ? nullptr : found;
}

} // namespace stallscope
