#include "core/base/format.h"
#include "core/scenario/parameters/parameter.h"
#include "ui/export/report_sections.h"

namespace stallscope::ui {
namespace {

std::string extraHardware(const RemedyOutcome& outcome, const Inventory& before) {
    const double switches = static_cast<double>(outcome.inventory.switches()) - before.switches();
    const double cables = static_cast<double>(outcome.inventory.cables) - before.cables;
    return cables > 0 ? " It needs " + formatCount(switches, "more switch", "more switches") + " and " +
                            formatCount(cables, "more cable") + "."
                      : "";
}

} // namespace

void addRemedies(Typesetter& page, const ReportFacts& facts) {
    const RemedyTrial& trial = facts.remedies;
    page.addText("Remedies", TextStyle::Heading);
    if (trial.outcomes.empty()) {
        page.addText("No remedy applies to this job.");
        return;
    }
    page.addIntroduction("The best remedy is first. Each is simulated separately on the same " +
                         formatCount(trial.runs, "run") + ", with 95% intervals.");
    PrintedTable table{
        {{"Remedy"}, {facts.jobResult().serving ? "Effect on request time" : "Effect on JCT"}, {"Change"}}};
    for (const RemedyOutcome& outcome : trial.outcomes) {
        table.rows.push_back({outcome.remedy.title, outcome.verdict,
                              outcome.remedy.change + extraHardware(outcome, trial.inventory)});
    }
    page.addTable(table);
}

void addLossBudget(Typesetter& page, const ReportFacts& facts) {
    const LossBudget& budget = facts.budget;
    page.addText("Loss budget", TextStyle::Heading);
    page.addIntroduction("These are the highest loss rates that keep " + budget.target.describe() +
                         " compared with the same job without loss, with 95% intervals. The other transports "
                         "are compared per packet and per bit. All assume " +
                         budget.stack + " and " + budget.timer + "." +
                         (budget.othersAreIdle ? " Other jobs are idle." : ""));
    PrintedTable table{{{"Transport"}}};
    for (const LossUnit unit : allLossUnits) {
        table.columns.push_back({std::string(budgetLabelOf(unit)), Qt::AlignRight});
    }
    std::vector<std::string> notes;
    for (const Protocol protocol : allProtocols) {
        const std::string transport(choiceOf("transport.protocol", protocol).label);
        std::vector<std::string> row{transport + (protocol == budget.protocol ? ", in use" : "")};
        for (const LossUnit unit : allLossUnits) {
            const TolerableLoss* loss = budget.find(unit, protocol);
            if (loss == nullptr) {
                row.emplace_back();
                continue;
            }
            if (!loss->note.empty() && std::ranges::count(notes, loss->note) == 0) {
                notes.push_back(loss->note);
            }
            const auto note = std::ranges::find(notes, loss->note);
            row.push_back(loss->rateText() + " " + loss->errorText() +
                          (note == notes.end() ? "" : " (" + std::to_string(note - notes.begin() + 1) + ")"));
        }
        table.rows.push_back(row);
    }
    page.addTable(table);
    for (std::size_t note = 0; note < notes.size(); ++note) {
        page.addText("(" + std::to_string(note + 1) + ") " + notes[note], TextStyle::Note);
    }
}

} // namespace stallscope::ui
