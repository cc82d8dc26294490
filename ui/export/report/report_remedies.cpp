#include "core/base/format.h"
#include "ui/export/report/report_sections.h"

namespace stallscope::ui {

void addRemedies(PrintedDocument& page, const ReportFacts& facts) {
    const RemedyTrial& trial = facts.remedies;
    const auto& [name, scenario, job] = facts.featured;
    page.addText("Remedies", TextStyle::Heading);
    if (trial.outcomes.empty()) {
        page.addText("No remedy applies to this job.");
        return;
    }
    const JobSpec& spec = scenario.jobs[job];
    page.addIntroduction(describeFeatured(facts) +
                         " The best remedy is first. Each is simulated separately on the same " +
                         formatCount(trial.runs, "run") + " of " +
                         formatCount(static_cast<double>(spec.steps), "step") + ", with 95% intervals.");
    PrintedTable table{{{"Remedy"},
                        {spec.workload == Workload::Inference ? "Effect on request time" : "Effect on JCT"},
                        {"Change"},
                        {"Network cost", Qt::AlignRight}}};
    for (const RemedyOutcome& outcome : trial.outcomes) {
        table.rows.push_back({outcome.remedy.title, outcome.verdict, outcome.remedy.change,
                              describeCostOfRemedy(outcome.remedy, scenario)});
    }
    page.addTable(table);
}

} // namespace stallscope::ui
