#include "core/base/format.h"
#include "core/base/text.h"
#include "core/design/design_text.h"
#include "ui/export/report/report_sections.h"
#include "ui/tabs/compare/pareto_plot.h"

namespace stallscope::ui {
namespace {

std::string describeSpace(const DesignSearch& search) {
    std::vector<std::string> names;
    for (const DesignVariable variable : search.requirements.varied) {
        names.push_back(lowerCase(designVariables.at(static_cast<std::size_t>(variable)).label));
    }
    return "The search starts from design 1, and varies " + (names.empty() ? "nothing" : join(names, ", ")) +
           ". " + describeProgress(search) + " " + join(search.notes, " ");
}

PrintedTable frontTable(const DesignSearch& search) {
    PrintedTable table{PrintedTable::columnsOf({"The Pareto front", "Cost", "Power", "Slowdown"})};
    for (const std::size_t index : findParetoFront(search.designs)) {
        const RatedDesign& design = search.designs[index];
        table.strongRow = index == search.cheapest() ? table.rows.size() : table.strongRow;
        table.rows.push_back({design.name, formatCost(design.bill.cost), formatPower(design.bill.power),
                              formatSlowdown(design.worst().slowdown())});
    }
    return table;
}

} // namespace

void addSearch(PrintedDocument& page, const ReviewFacts& review) {
    constexpr int ticks = 8;
    const DesignSearch& search = review.search;
    page.addText("Cost against throughput", TextStyle::Heading);
    page.addIntroduction(describeSpace(search));
    page.addPictures(
        {pictureOf(plotPareto(search, ticks, review.trial.designs), PrintedDocument::pictureSize(1, 20))});
    page.addText(describeCheapest(search));
    page.addText(describeLowestCostOfWork(search.designs, search.workloads));
    page.addTable(frontTable(search));
    if (!search.checks.empty()) {
        PrintedTable checks{{{"With"}, {"The search's cheapest design"}}};
        for (const SensitivityCheck& check : search.checks) {
            checks.rows.push_back({check.condition, check.verdict()});
        }
        page.addTable(checks);
    }
}

} // namespace stallscope::ui
