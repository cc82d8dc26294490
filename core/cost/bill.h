#pragma once

#include "core/scenario/scenario.h"

namespace stallscope {

struct BillLine {
    Part part = Part::Fibre;
    /// "Tomahawk 5", or what stands in for a switch that the catalogue lacks.
    std::string item;
    /// Where it goes: "Leaves", "NIC to leaf".
    std::string use;
    /// Pieces, or metres of fibre.
    double count = 0;
    /// Of one. For a switch larger than any known, a multiple of its part's.
    PartFigures each;
    /// The catalogue's, or "Edited" where the scenario has a figure of its own.
    std::string_view priceSource;
    std::string_view powerSource;

    bool isInCatalogue() const { return item == entryOf(part).label; }
    Money cost() const { return {count * each.price.value}; }
    Watts power() const { return {count * each.power.value}; }
};

/// The scale-out network as parts, at the scenario's prices. docs/model/cost.md has the rules.
struct Bill {
    /// In the order of `PartKind`.
    std::vector<BillLine> lines;
    Money cost;
    Watts power;
    /// The cost spread over the service life, and the electricity.
    Money perYear;
    /// What this bill had to assume or leave out, in sentences.
    std::vector<std::string> notes;

    bool hasUnknownSwitch() const { return !std::ranges::all_of(lines, &BillLine::isInCatalogue); }
    double countOf(PartKind kind) const;
    Money costOf(PartKind kind) const;
};

Bill billOf(const Scenario& scenario);

/// The cost in all, per GPU and per year, and the power, in sentences.
std::string describeBill(const Bill& bill, const Scenario& scenario);

/// The titles, a row for each line, and the total.
std::vector<std::vector<std::string>> tabulateBill(const Bill& bill);

/// "+$1.2M", "−$300,000", or "none".
std::string describeCostChange(Money before, Money after);

} // namespace stallscope
