#include "core/base/format.h"
#include "core/base/text.h"
#include "ui/export/report/report_sections.h"

#include <set>

namespace stallscope::ui {
namespace {

PrintedTable costsByKind(const ShortlistTrial& trial) {
    PrintedTable table{{{"Design"}}};
    for (std::size_t design = 0; design < trial.designs.size(); ++design) {
        table.columns.push_back({std::to_string(design + 1), Qt::AlignRight});
    }
    const auto addRow = [&](std::string_view title,
                            const std::function<std::string(const RatedDesign&)>& cell) {
        std::ranges::transform(trial.designs,
                               std::back_inserter(table.rows.emplace_back(1, std::string(title))), cell);
    };
    for (std::size_t kind = 0; kind < partKindLabels.size(); ++kind) {
        addRow(partKindLabels.at(kind), [&](const RatedDesign& own) {
            const Money cost = own.bill.costOf(static_cast<PartKind>(kind));
            return cost.value > 0 ? formatCost(cost) : "–";
        });
    }
    table.strongRow = table.rows.size();
    addRow("Total", [](const RatedDesign& own) { return formatCost(own.bill.cost); });
    addRow("Per GPU", [](const RatedDesign& own) {
        return formatMoney(own.bill.cost.value / own.scenario.fabric.gpus);
    });
    addRow("Per year", [](const RatedDesign& own) { return formatCost(own.bill.perYear); });
    addRow("Power", [](const RatedDesign& own) { return formatPower(own.bill.power); });
    return table;
}

PrintedTable sourcesTable(std::span<const Bill> bills) {
    std::set<std::tuple<Part, std::string_view, std::string_view>> sources;
    for (const Bill& bill : bills) {
        for (const BillLine& line : bill.lines) {
            sources.emplace(line.part, line.priceSource, line.powerSource);
        }
    }
    PrintedTable table{{{"Part"}, {"Source of the price"}, {"Source of the power"}}};
    for (const auto& [part, price, power] : sources) {
        table.rows.push_back({std::string(entryOf(part).label), std::string(price), std::string(power)});
    }
    return table;
}

void addOneBill(PrintedDocument& page, const std::string& title, const Bill& bill) {
    page.addText(title, TextStyle::Subheading);
    std::vector<std::vector<std::string>> rows = tabulateBill(bill);
    page.addTable(
        {PrintedTable::columnsOf(rows.front(), 2), {rows.begin() + 1, rows.end()}, bill.lines.size()});
    page.addText(join(bill.notes, " "), TextStyle::Note);
}

} // namespace

void addBills(PrintedDocument& page, const ReportFacts& facts) {
    const std::vector<Scenario> scenarios = facts.scenarios();
    const PriceSpec& prices = scenarios.front().prices;
    page.addText("The bill of materials", TextStyle::Heading);
    page.addIntroduction(
        "It covers the scale-out network, without NVLink, spares, racks or labour. The cost per year "
        "spreads it over " +
        formatNumber(prices.years) + " years, and adds electricity at " +
        formatMoney(prices.kilowattHour.value) + " per kWh.");
    if (facts.review) {
        page.addTable(costsByKind(facts.review->trial));
    }
    std::vector<Bill> bills;
    std::ranges::transform(scenarios, std::back_inserter(bills), billOf);
    const auto areAlike = [](const Bill& a, const Bill& b) { return tabulateBill(a) == tabulateBill(b); };
    for (std::size_t design = 0; design < bills.size(); ++design) {
        std::vector<std::string> numbers;
        for (std::size_t other = 0; other < bills.size(); ++other) {
            if (areAlike(bills[other], bills[design])) {
                numbers.push_back(std::to_string(other + 1));
            }
        }
        if (numbers.front() == std::to_string(design + 1)) {
            addOneBill(page, (numbers.size() > 1 ? "Designs " : "Design ") + join(numbers, ", "),
                       bills[design]);
        }
    }
    page.addText("Sources", TextStyle::Subheading);
    page.addTable(sourcesTable(bills));
}

} // namespace stallscope::ui
