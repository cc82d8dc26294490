#include "core/base/format.h"
#include "core/diagnosis/diagnosis.h"
#include "core/review/setting_text.h"
#include "core/study/explanation.h"
#include "ui/export/report_sections.h"
#include "ui/fabric/fabric_picture.h"
#include "ui/theme/theme.h"

namespace stallscope::ui {
namespace {

std::string stallDetail(const JobResult& job) {
    if (job.serving) {
        return formatProbability(job.serving->failedRequests) + " fail";
    }
    return job.stepTime.empty() ? ""
                                : formatProbability({job.noticeablySlow.value}) + " lose over 10% to stalls";
}

std::vector<KeyFigure> keyFigures(const Result& result, const JobResult& job) {
    const auto timeAt = [&](double share) { return formatDuration(Seconds{job.stepTime.quantile(share)}); };
    std::vector<KeyFigure> figures{
        {"P(stall) per " + job.stepName(), formatProbability(job.stall.formula), stallDetail(job)},
        {job.serving ? "Request p50 · p99" : "Step p50 · p99",
         job.stepTime.empty() ? "never ends" : timeAt(0.5) + " · " + timeAt(0.99),
         "ideal " + formatDuration(job.idealStep)}};
    if (job.serving) {
        figures.push_back({"Mean request", timeOrDash(!job.stepTime.empty(), job.meanStep.value),
                           formatDuration(job.lostPerStep.queueing) + " of it queueing"});
        figures.push_back({"Replica load", formatPercent(job.serving->load), "on the busiest"});
    } else if (const std::optional<double> hours = job.gpuHoursLost()) {
        const std::string failures = job.failedRuns.value > 0
                                         ? "; " + formatProbability({job.failedRuns.value}) + " of runs fail"
                                         : "";
        figures.push_back({"Mean JCT", formatDuration(Seconds{job.meanJct.value}),
                           "ideal " + formatDuration(job.idealJct()) + failures});
        figures.push_back({"GPU-hours lost", formatNumber(*hours),
                           formatMoney(*hours * result.scenario.gpuHourPrice) + " a run"});
    } else {
        figures.push_back({"Mean JCT", "fails", "no run finishes"});
    }
    return figures;
}

std::string bestRemedy(const ReportFacts& facts) {
    if (!facts.remedies.outcomes.empty()) {
        const RemedyOutcome& best = facts.remedies.outcomes.front();
        const bool savesTime = best.change && best.change->isClear() && best.change->difference.value < 0;
        if (best.problem.empty() && (savesTime || best.failedRuns < facts.remedies.failedRuns)) {
            return best.remedy.title + ": " + best.verdict + ".";
        }
    }
    return "None of those tried gains anything clear.";
}

PrintedTable jobsTable(const Result& result) {
    PrintedTable table{{{"Job"}}};
    for (const char* title : {"GPUs", "p50", "p99", "Against alone", "Mean JCT", "Failed"}) {
        table.columns.push_back({title, Qt::AlignRight});
    }
    table.columns.push_back({"Pace-setter"});
    for (std::size_t index = 0; index < result.jobs.size(); ++index) {
        const JobResult& job = result.jobs[index];
        const bool hasSteps = !job.stepTime.empty();
        table.rows.push_back({briefName(job.name), formatCount(static_cast<double>(job.gpus.size())),
                              timeOrDash(hasSteps, job.stepTime.quantile(0.5)),
                              timeOrDash(hasSteps, job.stepTime.quantile(0.99)),
                              hasSteps ? formatNumber(job.slowdownAgainstAlone) + "×" : "–",
                              timeOrDash(!job.jct.empty(), job.meanJct.value),
                              formatProbability({job.failedRuns.value}), explain(result, index).paceSetter});
    }
    return table;
}

void addFabricKey(Typesetter& page, const Result& result) {
    const Theme& theme = currentTheme();
    std::vector<Swatch> loads{{"Offered load"}, {"idle", theme.loadColor(0)}};
    for (const double load : {1.0, 1.25, 2.0, 3.0}) {
        loads.push_back({formatPercent(load), theme.loadColor(load)});
    }
    const Theme::LoadStop& highest = theme.loadScale.back();
    loads.push_back({"≥" + formatPercent(highest.load), highest.color});
    page.addKey(loads);
    if (result.jobs.size() > 1) {
        std::vector<Swatch> jobs{{"Jobs"}};
        for (std::size_t job = 0; job < result.jobs.size(); ++job) {
            jobs.push_back({result.jobs[job].name, theme.jobColor(job)});
        }
        page.addKey(jobs);
    }
}

/// The main controls, and whatever else is not as a new scenario has it.
PrintedTable settingsTable(const Scenario& scenario) {
    PrintedTable table{{{"Setting"}, {"Value"}, {"Key"}}};
    for (const Parameter& parameter : parameters()) {
        if (const Setting setting{&parameter}; parameter.section == Section::Main) {
            table.rows.push_back({labelOf(setting, scenario),
                                  describeValue(parameter, setting.valueIn(scenario)), setting.path()});
        }
    }
    for (const InputDifference& input : listDifferences({}, scenario)) {
        if (!input.key.ends_with(".name") &&
            std::ranges::none_of(table.rows, [&](const auto& row) { return row.back() == input.key; })) {
            table.rows.push_back({briefName(input.label), briefName(input.b), input.key});
        }
    }
    return table;
}

} // namespace

void addSummary(Typesetter& page, const ReportFacts& facts) {
    const Result& result = *facts.result;
    const JobResult& job = facts.jobResult();
    const Explanation explanation = explain(result, facts.job);
    page.addText("Summary", TextStyle::Heading);
    page.addFigures(keyFigures(result, job));
    page.addText(explanation.sentence, TextStyle::Lead);
    page.addItem("Job", briefName(job.name) + ", " +
                            formatCount(static_cast<double>(job.gpus.size()), "GPU") + ", " +
                            formatCount(static_cast<double>(job.steps), job.stepName()) + "." +
                            (job.layout.empty() ? "" : " " + job.layout + "."));
    page.addItem("Pace-setter", explanation.paceSetter + "." +
                                    (job.diagnosis ? " In the first run: " + job.diagnosis->summary : ""));
    page.addItem("Best remedy", bestRemedy(facts));
    page.addItem("Loss budget", facts.budget.sentence());
    if (facts.comparison) {
        page.addItem("A against B", facts.comparison->verdict);
    }
    if (!result.warnings.empty()) {
        page.addItem("Warnings", formatCount(static_cast<double>(result.warnings.size())) +
                                     ", under Assumptions and warnings.");
    }
    if (result.jobs.size() > 1) {
        page.addText("All jobs", TextStyle::Subheading);
        page.addIntroduction(
            "p50 and p99 are of a step, or of a request. The rest of this report is on the job named above.");
        page.addTable(jobsTable(result));
    }
}

Picture printedFabric(const ReportFacts& facts, const std::optional<LitPath>& critical) {
    constexpr std::size_t linesOnPaper = 768;
    const QSize size = Typesetter::pictureSize(1, facts.result->inventory.tiers > 2 ? 22 : 18);
    const SceneRequest request{
        .size = size, .lineBudget = linesOnPaper, .faults = *facts.result->faults, .critical = critical};
    return pictureOf(buildScene(*facts.fabric, request), size);
}

void addFabric(Typesetter& page, const ReportFacts& facts) {
    const Result& result = *facts.result;
    const Inventory& inventory = result.inventory;
    page.addText("The fabric", TextStyle::Heading);
    page.addIntroduction(formatCount(inventory.switches(), "switch", "switches") + " · " +
                         formatCount(inventory.switchPorts, "port") + " · " +
                         formatCount(inventory.cables, "cable") + " · bisection " +
                         formatNumber(inventory.bisection.gbps / 1000, 4) + " Tb/s");
    page.addPictures({printedFabric(facts)});
    addFabricKey(page, result);
    page.addText(
        "Offered load is what senders would put on a link if nothing held them back, over its rate, in the "
        "first run. Above 100%, flows collide. A line that stands for many cables shows the worst.",
        TextStyle::Note);
    page.addText("Settings", TextStyle::Subheading);
    page.addIntroduction("The main ones, and those that are not the default. The last pages have all.");
    page.addTable(settingsTable(result.scenario));
}

} // namespace stallscope::ui
