#pragma once

#include "core/hardware/parts.h"

/// The catalogue of switches. docs/model/hardware.md gives the sources.
namespace stallscope {

/// Which switches a network stack runs on.
enum class SwitchFamily { Ethernet, SpectrumX, InfiniBand };

struct SwitchChip {
    Part part = Part::Tomahawk4;
    SwitchFamily family = SwitchFamily::Ethernet;
    /// With its ports broken out as far as they go.
    int maxPorts = 0;
    /// Of the transceiver that fills one of its cages.
    DataRate cageRate;
    bool trimsPackets = false;

    std::string_view name() const { return entryOf(part).label; }
    DataRate capacity() const { return entryOf(part).rate; }
};

/// Within a family, the smallest comes first.
std::span<const SwitchChip> switchChips();

/// The family's smallest chip that has that many ports of that rate, or null.
const SwitchChip* findSwitchChip(int ports, DataRate rate, SwitchFamily family = SwitchFamily::Ethernet);

} // namespace stallscope
