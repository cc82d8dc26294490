#pragma once

#include "core/base/units.h"

#include <string_view>

/// The catalogue of switches. docs/model/hardware.md gives the sources.
namespace stallscope {

struct SwitchChip {
    std::string_view name;
    DataRate capacity;
    /// With its ports broken out as far as they go.
    int maxPorts = 0;
};

/// The smallest chip that has that many ports of that rate, or null.
const SwitchChip* findSwitchChip(int ports, DataRate rate);

} // namespace stallscope
