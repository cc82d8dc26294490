#include "core/base/version.h"
#include "core/design/design_text.h"
#include "core/formats/scenario_listing.h"
#include "core/formats/shortlist_file.h"
#include "core/review/setting_text.h"
#include "core/scenario/json/scenario_json.h"
#include "ui/export/report/report_sections.h"
#include "ui/state/qt_text.h"

namespace stallscope::ui {
namespace {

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

/// Each setting in which any design differs from the first.
PrintedTable differencesTable(const std::vector<Scenario>& designs) {
    PrintedTable table{{{"Setting, in design"}, {"1"}}};
    std::vector<std::string> keys;
    for (std::size_t design = 1; design < designs.size(); ++design) {
        table.columns.push_back({std::to_string(design + 1)});
        for (const InputDifference& input : listDifferences(designs.front(), designs[design])) {
            const auto row = static_cast<std::size_t>(std::ranges::find(keys, input.key) - keys.begin());
            if (row == keys.size()) {
                keys.push_back(input.key);
                table.rows.emplace_back(designs.size() + 1, briefName(input.a)).front() =
                    briefName(input.label);
            }
            table.rows[row][design + 1] = briefName(input.b);
        }
    }
    return table;
}

void addListing(PrintedDocument& page, const std::string& title, const Scenario& scenario) {
    page.addText(title + ", with seed " + std::to_string(scenario.seed), TextStyle::Subheading);
    if (scenario.fabric.custom) {
        page.addText("This scenario has an imported fabric and is too long to print. Use the attached file.");
    } else {
        page.addCode(listScenario(scenario, PrintedDocument::codeColumns()));
    }
}

PdfAttachment attachmentOf(const QString& name, const std::string& json) {
    return {name, QByteArray::fromStdString(json)};
}

/// The flags for requirements that are not the defaults. Further workloads come as attached files.
std::string flagsOf(const Requirements& requirements, std::vector<PdfAttachment>& files) {
    std::string flags = requirements.job > 0 ? " --job " + std::to_string(requirements.job) : "";
    if (requirements.maxSlowdown != Requirements().maxSlowdown) {
        flags += " --max-slowdown " + formatTarget(requirements.maxSlowdown);
    }
    if (requirements.varied != allDesignVariables()) {
        flags += requirements.varied.empty() ? " --vary none" : "";
        for (const DesignVariable variable : requirements.varied) {
            flags += " --vary " + std::string(designVariables.at(static_cast<std::size_t>(variable)).name);
        }
    }
    for (std::size_t index = 0; index < requirements.workloads.size(); ++index) {
        const std::string file = "workload" + std::to_string(index + 2) + ".json";
        flags += " --workload " + file;
        files.push_back(
            attachmentOf(toQString(file), scenarioToJson({.jobs = {requirements.workloads[index]}})));
    }
    return flags;
}

void addCommand(PrintedDocument& page, const std::string& arguments) {
    page.addText(
        "Save the files that are attached to this PDF. With Stallscope " + std::string(productVersion()) +
        ", this command then gives the same report. A printed scenario can be copied too: it leaves out the "
        "description and shortens long names, which does not change the results.");
    page.keepWithNext();
    page.addText("stallscope-cli report " + arguments + " --output report.pdf", TextStyle::Code);
}

} // namespace

std::vector<PdfAttachment> addRawSettings(PrintedDocument& page, const ReportFacts& facts) {
    page.addText("Settings, and how to reproduce this report", TextStyle::Heading);
    if (!facts.details) {
        const Shortlist& shortlist = facts.review->trial.shortlist;
        addCommand(page, "shortlist.json");
        if (const PrintedTable differences = differencesTable(shortlist.designs); !differences.rows.empty()) {
            page.addTable(differences);
        }
        addListing(page, "Design 1", shortlist.designs.front());
        return {attachmentOf("shortlist.json", shortlistToJson(shortlist))};
    }
    const Scenario& scenario = facts.details->result->scenario;
    const Result* a = facts.details->resultOfA.get();
    std::vector files{attachmentOf("scenario.json", scenarioToJson(scenario))};
    const Requirements requirements =
        facts.review ? facts.review->search.requirements : Requirements{.job = facts.details->job};
    addCommand(page, "scenario.json" + std::string(a != nullptr ? " --against a.json" : "") +
                         flagsOf(requirements, files));
    page.addIntroduction("These are the main settings and those that differ from the default.");
    page.addTable(settingsTable(scenario));
    addListing(page, a != nullptr ? "B: scenario.json" : "scenario.json", scenario);
    if (a != nullptr) {
        addListing(page, "A: a.json", a->scenario);
        files.push_back(attachmentOf("a.json", scenarioToJson(a->scenario)));
    }
    return files;
}

} // namespace stallscope::ui
