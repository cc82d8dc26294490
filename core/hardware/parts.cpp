#include "core/hardware/parts.h"

#include <algorithm>

namespace stallscope {

std::span<const PartEntry> partCatalogue() {
    using enum PartKind;
    // All switches are priced from one source, so that no vendor wins by having a cheaper source.
    constexpr std::string_view perPort400 = "MixNet, SIGCOMM 2025, table 4: $1,090 for each 400G port";
    constexpr std::string_view perPort800 = "MixNet, SIGCOMM 2025, table 4: $1,400 for each 800G port";
    constexpr std::string_view mixNet = "MixNet, SIGCOMM 2025, table 4";
    constexpr std::string_view asNic400 = "Assumed: as much as a 400G NIC";
    constexpr std::string_view byRate = "Assumed: a 400G transceiver's, scaled by rate";
    // clang-format off
    static constexpr std::array<PartEntry, partCount> catalogue{{
        {"tomahawk4", "Tomahawk 4", Switch, {25'600}, {{69'760}, {747}}, perPort400,
         "Assumed: as much as a Quantum-2, which has the same capacity"},
        {"tomahawk5", "Tomahawk 5", Switch, {51'200}, {{89'600}, {913}}, perPort800,
         "A digest of UfiSpace's datasheet, 2026, without optics"},
        {"tomahawk6", "Tomahawk 6", Switch, {102'400}, {{179'200}, {3'375}}, perPort800,
         "A digest of the QFX5250's datasheet, 2026: typical, and it may include optics"},
        {"spectrum4", "Spectrum-4", Switch, {51'200}, {{89'600}, {940}}, perPort800,
         "A digest of the SN5600's datasheet, 2026, without optics"},
        {"quantum2", "Quantum-2", Switch, {25'600}, {{69'760}, {747}}, perPort400,
         "A digest of the QM9700's datasheet, 2026, without optics"},
        {"quantum_x800", "Quantum-X800", Switch, {115'200}, {{201'600}, {3'360}}, perPort800,
         "Assumed: a Quantum-2's, scaled by capacity"},
        {"nic_100g", "100G NIC", Nic, {100}, {{659}, {24.9}}, mixNet, asNic400},
        {"nic_200g", "200G NIC", Nic, {200}, {{1'079}, {24.9}}, mixNet, asNic400},
        {"nic_400g", "400G NIC", Nic, {400}, {{1'499}, {24.9}}, mixNet,
         "A digest of the ConnectX-7's datasheet, 2026"},
        {"nic_800g", "800G NIC", Nic, {800}, {{2'248}, {49.8}}, "MixNet, SIGCOMM 2025, table 4, which estimates it",
         "Assumed: twice a 400G NIC's"},
        {"transceiver_100g", "100G transceiver", Transceiver, {100}, {{99}, {2}}, mixNet, byRate},
        {"transceiver_200g", "200G transceiver", Transceiver, {200}, {{239}, {4}}, mixNet, byRate},
        {"transceiver_400g", "400G transceiver", Transceiver, {400}, {{659}, {8}}, mixNet, "NVIDIA LinkX, 2026"},
        {"transceiver_800g", "800G transceiver", Transceiver, {800}, {{1'399}, {17}}, mixNet,
         "NVIDIA LinkX, 2026, for 2 × 400G"},
        {"coherent_400g", "400ZR transceiver", Transceiver, {400}, {{4'000}, {19}}, "Assumed",
         "mapyourtech.com, read in 2027, for modules on sale"},
        {"copper", "Copper cable", Copper, {800}, {{186}}, "FS, July 2026, for 800G over 1 m"},
        {"copper_splitter", "Copper breakout cable", Copper, {800}, {{299}},
         "FS, July 2026, for 800G to 2 × 400G over 2 m"},
        {"fibre_m", "Fibre, 1 m", Fibre, {}, {{1}}, "Assumed"},
    }};
    // clang-format on
    return catalogue;
}

PartPrices cataloguePrices() {
    PartPrices prices;
    std::ranges::transform(partCatalogue(), prices.begin(), &PartEntry::figures);
    return prices;
}

} // namespace stallscope
