#include "ui/export/report.h"

#include "core/base/format.h"
#include "core/base/version.h"
#include "core/formats/scenario_listing.h"
#include "core/scenario/json/scenario_json.h"
#include "ui/export/report_sections.h"
#include "ui/state/qt_text.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <QTextBoundaryFinder>

namespace stallscope::ui {
namespace {

/// Charts take their colours from the application. The window is not painted while this lives, so it never
/// shows.
class LightTheme {
public:
    LightTheme() { change(ThemeKind::Light); }
    ~LightTheme() { change(before_); }
    LightTheme(const LightTheme&) = delete;
    LightTheme& operator=(const LightTheme&) = delete;

private:
    static void change(ThemeKind kind) {
        if (kind != currentThemeKind()) {
            applyTheme(kind);
        }
    }

    ThemeKind before_ = currentThemeKind();
};

std::string titleOfReport(const Scenario& scenario) {
    const std::string name = briefName(scenario.name);
    return name.empty() ? "Design review" : name;
}

void addTitle(Typesetter& page, const Result& result) {
    page.addText(titleOfReport(result.scenario), TextStyle::Title);
    page.addText("Stallscope " + std::string(productVersion()) + " · flow engine · " +
                     formatCount(result.runs, "run") + " · seed " + std::to_string(result.scenario.seed),
                 TextStyle::Note);
    page.addText(result.scenario.description);
}

void addAssumptions(Typesetter& page, const ReportFacts& facts) {
    page.addText("Assumptions and warnings", TextStyle::Heading);
    for (const char* assumption :
         {"Every figure is simulated, on a fluid model that shares links max-min fairly and samples losses. "
          "Rates are computed without loss and are assumed not to change with it. No figure here was checked "
          "packet by packet.",
          "A run is one whole execution of all jobs. Hashes, random placement and random faults are drawn "
          "once per run; loss and jitter are drawn in each step. The fabric and the suspects are those of "
          "the first run.",
          "The ideal has no loss, jitter, fault, collision or other job. The JCT covers only the runs that "
          "finish.",
          "All ranks finish a ring or an all-to-all at the same time. NVLink has no loss, and switches do no "
          "reduction.",
          "Confidence intervals are 95%. They cover random variation, not model error."}) {
        page.addItem("•", assumption);
    }
    page.addItem("•", "A GPU-hour costs " + formatMoney(facts.result->scenario.gpuHourPrice) +
                          ". Switches and cables are counted but not priced.");
    std::vector<std::string> warnings = facts.result->warnings;
    if (facts.resultOfA) {
        for (const std::string& warning : facts.resultOfA->warnings) {
            if (std::ranges::count(facts.result->warnings, warning) == 0) {
                warnings.push_back("In A: " + warning);
            }
        }
    }
    page.addText("Warnings", TextStyle::Subheading);
    page.addText(warnings.empty() ? "There are no warnings." : "");
    for (const std::string& warning : warnings) {
        page.addItem("•", warning);
    }
}

/// Returns the files to attach.
std::vector<PdfAttachment> addScenarios(Typesetter& page, const ReportFacts& facts) {
    page.addText("How to reproduce this report", TextStyle::Heading);
    page.addText("Save each file from this PDF's attachments, or copy it from below. The copy leaves out the "
                 "description and shortens long names, which does not change the results. With Stallscope " +
                 std::string(productVersion()) + ", this command then gives the same figures:");
    page.keepWithNext();
    page.addCode({"stallscope-cli report scenario.json" +
                  std::string(facts.resultOfA ? " --against a.json" : "") +
                  (facts.job > 0 ? " --job " + std::to_string(facts.job) : "") + " --output report.pdf"});
    page.keepWithNext();
    std::vector<PdfAttachment> files;
    const auto add = [&](const std::string& file, const std::string& side, const Scenario& scenario) {
        page.addText(side + file + ", with seed " + std::to_string(scenario.seed), TextStyle::Subheading);
        if (scenario.fabric.custom) {
            page.addText(
                "This scenario has an imported fabric and is too long to print. Use the attached file.");
        } else {
            page.addCode(listScenario(scenario, Typesetter::codeColumns()));
        }
        files.push_back({toQString(file), QByteArray::fromStdString(scenarioToJson(scenario))});
    };
    add("scenario.json", facts.resultOfA ? "B: " : "", facts.result->scenario);
    if (facts.resultOfA) {
        add("a.json", "A: ", facts.resultOfA->scenario);
    }
    return files;
}

} // namespace

std::string briefName(const std::string& name) {
    constexpr qsizetype longest = 90;
    const QString text = toQString(name).simplified();
    if (text.size() <= longest) {
        return text.toStdString();
    }
    QTextBoundaryFinder letters(QTextBoundaryFinder::Grapheme, text);
    letters.setPosition(longest);
    return text.left(letters.toPreviousBoundary()).toStdString() + "…";
}

std::string timeOrDash(bool isKnown, double seconds) {
    return isKnown ? formatDuration(Seconds{seconds}) : "–";
}

QByteArray typesetReport(const ReportFacts& facts) {
    const LightTheme light;
    const DrawingAt normal({});
    Typesetter page;
    addTitle(page, *facts.result);
    for (const auto addSection : {addSummary, addFabric, addResults, addComparison, addDiagnosis, addRemedies,
                                  addLossBudget, addAssumptions}) {
        addSection(page, facts);
    }
    const std::vector<PdfAttachment> files = addScenarios(page, facts);
    return toPdf(page.strips(), toQString(titleOfReport(facts.result->scenario)), files);
}

} // namespace stallscope::ui
