// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "core/scenario/json/scenario_json.h"
#include "tests/support/checks.h"
#include "tests/support/program_run.h"
#include "tests/ui/files/exporting.h"
#include "tests/ui/files/file_dialog.h"
#include "ui/export/export_menu.h"
#include "ui/export/print/printed_document.h"
#include "ui/state/navigation.h"
#include "ui/state/output_file.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QJsonDocument>
#include <QJsonValue>
#include <QPushButton>
#include <QTemporaryDir>

namespace stallscope::ui {
namespace {

using test::ProgramRun;

std::string textOfPdf(const QString& path) {
    return ProgramRun("pdftotext", {"-nopgbrk", path, "-"}).output.toStdString();
}

/// What a reader would select under a heading of the last pages.
Scenario scenarioCopiedFrom(const std::string& text, const std::string& heading) {
    const std::size_t begin = text.find("{ \"version\"", text.find(heading));
    const std::size_t end = text.rfind('}', text.find(", with seed", begin));
    return parseScenario(text.substr(begin, end + 1 - begin));
}

void exportTo(const WindowDriver& driver, const QString& action, const QString& path) {
    answerWithFile(path);
    actionOf(exportMenuOf(driver), action).trigger();
    WindowDriver::waitFor([&] { return !exportMenuOf(driver).isWriting(); });
}

} // namespace

class ExportTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void init() { applyTheme(ThemeKind::Light); }

    void filesAreThoseOfTheCommandLineAndNeverOfAnEstimate() {
        WindowDriver driver(exportedScenario());
        const Scenario scenario = exportedScenario("runs=60; seed=5");
        const QByteArray file = QByteArray::fromStdString(scenarioToJson(scenario));
        driver.workspace.document.edit(scenario, "edit");
        exportTo(driver, "Completion Times", folder_.filePath("jobs.csv"));
        QCOMPARE(bytesOfFile(folder_.filePath("jobs.csv")),
                 ProgramRun(CLI_PROGRAM, {"samples", "-", "--of", "jobs"}, file).output);
        QVERIFY(driver.text("notice").startsWith("Saved"));
        exportTo(driver, "Timeline", folder_.filePath("step.json"));
        QCOMPARE(bytesOfFile(folder_.filePath("step.json")),
                 ProgramRun(CLI_PROGRAM, {"timeline", "-"}, file).output);

        driver.settle();
        driver.workspace.step.open({.run = 7, .step = 1}, "Opened");
        exportTo(driver, "Timeline", folder_.filePath("step.json"));
        QCOMPARE(QJsonDocument::fromJson(bytesOfFile(folder_.filePath("step.json")))["otherData"]["run"], 7);
    }

    static void aCancelledOrFailedExportLeavesTheOldFile() {
        const WindowDriver driver(exportedScenario("jobs.0.workload=inference"));
        const QTemporaryDir folder;
        const QString path = folder.filePath("kept.csv");
        exportTo(driver, "Step Times", path);
        const QByteArray before = bytesOfFile(path);
        QVERIFY(before.count('\n') > 10);

        exportTo(driver, "Completion Times", path);
        VERIFY_CONTAINS(driver.text("notice").toStdString(), "serves requests");
        answerWithFile(path);
        driver.find<QPushButton>("report").click();
        QCOMPARE(driver.find<QPushButton>("noticeButton").text(), "Cancel");
        driver.find<QPushButton>("noticeButton").click();
        QVERIFY(!exportMenuOf(driver).isWriting());
        WindowDriver::waitFor([&] { return QDir(folder.path()).entryList(QDir::Files).size() == 1; });
        QCOMPARE(bytesOfFile(path), before);

        exportTo(driver, "Step Times", folder.filePath("absent/steps.csv"));
        VERIFY_CONTAINS(driver.text("notice").toStdString(), "absent/steps.csv: cannot be saved");
    }

    void theReportIsLightHoldsTextAndReproduces() {
        applyTheme(ThemeKind::Dark);
        Scenario a = scenarioOfOddNames();
        a.description.clear();
        WindowDriver driver(a);
        driver.workspace.baseline.pin();
        const Scenario b = test::with(a, {"routing.qps=4"});
        driver.workspace.document.edit(b, "edit");
        const QString path = folder_.filePath("review.pdf");
        exportTo(driver, "Report", path);
        QCOMPARE(currentThemeKind(), ThemeKind::Dark);

        const std::string text = textOfPdf(path);
        for (const char* part : {markupName,
                                 "=1+1",
                                 "Summary",
                                 "16 GPUs",
                                 "Stall probability",
                                 "Comparison of A and B",
                                 "Queue pairs",
                                 "Verdict: fixed",
                                 "gpu1",
                                 "Time lost",
                                 "A typical step",
                                 "Step by step",
                                 "Remedies",
                                 "Loss budget",
                                 "The recommendation",
                                 "Cost against throughput",
                                 "The bill of materials",
                                 "How far the model is validated",
                                 "published times",
                                 "Assumptions and warnings",
                                 "seed 1",
                                 "Page 2 of"}) {
            QVERIFY2(text.find(part) != std::string::npos, part);
        }
        QVERIFY(scenarioCopiedFrom(text, "B: scenario.json") == b);
        QVERIFY(scenarioCopiedFrom(text, "A: a.json") == a);
        QVERIFY(!bytesOfFile(path).contains("/Subtype /Image"));
        // The dark theme's text is nearly white.
        const QImage top = QImage::fromData(
            ProgramRun("pdftoppm", {"-l", "1", "-r", "72", "-H", "90", "-png", path}).output);
        QImage blank(top.size(), QImage::Format_RGB32);
        blank.fill(Qt::white);
        const double inked = shareThatDiffers(top, blank);
        QVERIFY(inked > 0.005 && inked < 0.2);
    }

    void longTablesAndScenariosFlowOverPages() {
        PrintedDocument page;
        PrintedTable table{{{"Head"}, {"Other"}}};
        std::vector<std::string> code{R"({ "version": 1, "jobs": [{ "gpu_ids": [)"};
        Scenario expected;
        for (GpuId row = 0; row < 200; ++row) {
            table.rows.push_back({"row" + std::to_string(row), row == 5 ? std::string(9000, 'w') : "cell"});
            code.push_back(std::to_string(row) + ',');
            expected.jobs[0].gpuIds.push_back(row);
        }
        code.emplace_back("] }] }");
        page.addTable(table);
        page.addCode(code);
        saveFile(folder_.filePath("long.pdf"), page.toPdf("Long"));
        const std::string text = textOfPdf(folder_.filePath("long.pdf"));
        QCOMPARE(QString::fromStdString(text).count(QRegularExpression(R"(row\d+)")), 200);
        // Where a paragraph goes on over a page, Qt writes its last line again, clipped, above the margin.
        const ProgramRun inMargins("pdftotext", {"-x", "0", "-y", "50", "-W", "595", "-H", "792",
                                                 folder_.filePath("long.pdf"), "-"});
        QCOMPARE(inMargins.output.count('w'), 9000 + 200);
        QVERIFY(QString::fromStdString(text).count("Head") > 3);
        QVERIFY(scenarioCopiedFrom(text, "row199") == expected);
    }

    void theCommandLineWritesAReportWithNoDisplay() {
        const QString path = folder_.filePath("-a $(b); c.pdf");
        const QByteArray file =
            QByteArray::fromStdString(scenarioToJson(exportedScenario("jobs.1.name=second")));
        const ProgramRun done(
            CLI_PROGRAM, {"report", "-", "-o", path, "--job", "1", "--runs", "3", "--set", "seed=77"}, file);
        QVERIFY2(done.status == 0, done.errors.c_str());
        const QByteArray pdf = bytesOfFile(path);
        VERIFY_CONTAINS(textOfPdf(path), "3 runs · seed 77");
        VERIFY_CONTAINS(textOfPdf(path), "second, 8 GPUs");

        const std::vector<std::pair<QStringList, std::string>> refusals{
            {{"-o", path, "--job", "2"}, "there is no job 2"},
            {{"-o", path, "--set", "fabric.gpu=8"}, "fabric.gpus"},
            {{"-o", path, "--against", "absent.json"}, "--against: absent.json"},
            {{"-o", path, "--against", "-"}, "standard input"},
            {{"-o", folder_.filePath("absent/a.pdf")}, "cannot be saved"}};
        for (const auto& [arguments, message] : refusals) {
            const ProgramRun refused(CLI_PROGRAM, QStringList{"report", "-"} + arguments, file);
            QCOMPARE(refused.status, 2);
            VERIFY_CONTAINS(refused.errors, message);
        }
        QCOMPARE(bytesOfFile(path), pdf);
    }

    void aReportReplacesNoScenario() {
        const QString path = folder_.filePath("scenario.json");
        Document().saveAs(path);
        const ProgramRun refused(WINDOW_PROGRAM, {path, "--report", folder_.filePath("./scenario.json")});
        QCOMPARE(refused.status, 2);
        QVERIFY(parseScenario(bytesOfFile(path).toStdString()) == Scenario{});
    }

    void aScreenshotShowsTheTabThatIsNamed() {
        const auto shoot = [&](const QString& tab) {
            return ProgramRun(WINDOW_PROGRAM,
                              {"--runs", "4", "--tab", tab, "--screenshot", folder_.filePath(tab + ".png")});
        };
        QCOMPARE(shoot("overview").status, 0);
        QCOMPARE(shoot("timeline").status, 0);
        QVERIFY(shareThatDiffers(QImage(folder_.filePath("overview.png")),
                                 QImage(folder_.filePath("timeline.png"))) > 0.05);
        VERIFY_CONTAINS(shoot("nowhere").errors, "timeline");
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::ExportTest)
#include "export_test.moc"
