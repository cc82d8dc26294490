#pragma once

#include "core/base/units.h"

#include <array>
#include <span>
#include <string_view>

/// The catalogue of what a network is bought as.
namespace stallscope {

/// The parts of one kind are in order of rate.
enum class Part {
    Tomahawk4,
    Tomahawk5,
    Tomahawk6,
    Spectrum4,
    Quantum2,
    QuantumX800,
    Nic100,
    Nic200,
    Nic400,
    Nic800,
    Transceiver100,
    Transceiver200,
    Transceiver400,
    Transceiver800,
    Coherent400,
    Copper,
    CopperSplitter,
    Fibre,
};
constexpr std::size_t partCount = static_cast<std::size_t>(Part::Fibre) + 1;

enum class PartKind { Switch, Nic, Transceiver, Copper, Fibre };
inline constexpr auto partKindLabels =
    std::to_array<std::string_view>({"Switches", "NICs", "Transceivers", "Copper cables", "Fibre"});

/// Of one piece, or of a metre of fibre.
struct PartFigures {
    Money price;
    Watts power;

    bool operator==(const PartFigures&) const = default;
};

struct PartEntry {
    std::string_view name; ///< in files
    std::string_view label;
    PartKind kind = PartKind::Switch;
    /// For a switch, of all ports together.
    DataRate rate;
    PartFigures figures;
    std::string_view priceSource;
    /// Empty for a passive part.
    std::string_view powerSource;
};

/// In the order of the enum.
std::span<const PartEntry> partCatalogue();

inline const PartEntry& entryOf(Part part) {
    return partCatalogue()[static_cast<std::size_t>(part)];
}

/// By `Part`.
using PartPrices = std::array<PartFigures, partCount>;
PartPrices cataloguePrices();

} // namespace stallscope
