#include "core/base/format.h"
#include "core/review/setting_text.h"
#include "ui/export/report_sections.h"
#include "ui/fabric/fabric_picture.h"
#include "ui/theme/theme.h"

namespace stallscope::ui {
namespace {

void addFabricKey(Typesetter& page, const Result& result) {
    const Theme& theme = currentTheme();
    std::vector<Swatch> loads{{"Offered load"}, {"idle", theme.loadColor(0)}};
    for (const double load : {1.0, 1.1, 2.0, 3.0}) {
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

Picture printedFabric(const ReportFacts& facts, const StepTrace* critical) {
    constexpr std::size_t linesOnPaper = 768;
    const QSize size = Typesetter::pictureSize(1, facts.result->inventory.tiers > 2 ? 22 : 18);
    SceneRequest request{.size = size, .lineBudget = linesOnPaper, .faults = *facts.result->faults};
    if (critical) {
        request.critical = {critical->criticalLinks, critical->criticalGpus};
        request.isOfFirstRun = critical->id.run == 0;
    }
    return pictureOf(buildScene(*facts.fabric, request), size);
}

void addFabric(Typesetter& page, const ReportFacts& facts) {
    const Result& result = *facts.result;
    page.addText("The fabric", TextStyle::Heading);
    page.addIntroduction(
        std::string(result.scenario.fabric.gpu().label) + " GPUs · " +
        (result.fabric->hasSites() ? describeSites(*result.fabric, result.scenario.fabric) + " · " : "") +
        describeInventory(result.inventory, result.scenario));
    page.addPictures({printedFabric(facts)});
    addFabricKey(page, result);
    page.addText("Offered load is the traffic that senders would put on a link if nothing slowed them, "
                 "divided by the link rate, in the first run. Above 100%, flows collide. A line that stands "
                 "for many cables shows the worst.",
                 TextStyle::Note);
    page.addText("Settings", TextStyle::Subheading);
    page.addIntroduction("These are the main settings and those that differ from the default. The last pages "
                         "list all settings.");
    page.addTable(settingsTable(result.scenario));
}

} // namespace stallscope::ui
