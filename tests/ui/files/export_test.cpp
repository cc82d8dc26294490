// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"
#include "ui/plot/plot_labels.h"

#include "core/scenario/json/scenario_json.h"
#include "tests/support/checks.h"
#include "tests/support/program_run.h"
#include "tests/support/scenarios.h"
#include "tests/ui/files/file_dialog.h"
#include "ui/export/export_menu.h"
#include "ui/export/print/printed_document.h"
#include "ui/fabric/fabric_picture.h"
#include "ui/plot/picture.h"
#include "ui/state/navigation.h"
#include "ui/state/output_file.h"
#include "ui/theme/theme.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QClipboard>
#include <QJsonDocument>
#include <QJsonValue>
#include <QPainter>
#include <QPushButton>
#include <QSvgRenderer>
#include <QTemporaryDir>
#include <QXmlStreamReader>

namespace stallscope::ui {
namespace {

using test::ProgramRun;

constexpr auto markupName = "<b>x</b> & <img src=x>";

Scenario exportedScenario(const std::string& assignments = {}) {
    return test::defaultsWith(
        {"runs=8; fabric.gpus=16; fabric.nics_per_leaf=8; jobs.0.steps=20", assignments});
}

Scenario scenarioOfOddNames() {
    Scenario scenario = exportedScenario("jobs.1.name==1+1; faults.0.at=gpu1");
    scenario.name = scenario.description = scenario.jobs[0].name = markupName;
    return scenario;
}

QByteArray bytesOfFile(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

std::string textOfPdf(const QString& path) {
    return ProgramRun("pdftotext", {"-nopgbrk", path, "-"}).output.toStdString();
}

/// What a reader would select under a heading of the last pages.
Scenario scenarioCopiedFrom(const std::string& text, const std::string& heading) {
    const std::size_t begin = text.find("{ \"version\"", text.find(heading));
    const std::size_t end = text.rfind('}', text.find(", with seed", begin));
    return parseScenario(text.substr(begin, end + 1 - begin));
}

/// What the text elements say. Empty for a file that is not well-formed.
QStringList textsOfSvg(const QByteArray& svg) {
    QStringList texts;
    QXmlStreamReader reader(svg);
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text") {
            texts << reader.readElementText();
        }
    }
    return reader.hasError() ? QStringList() : texts;
}

QImage imageOfSvg(const QByteArray& svg, QSize size) {
    QImage image(size, QImage::Format_RGB32);
    QPainter painter(&image);
    QSvgRenderer(svg).render(&painter);
    return image;
}

/// The share of pixels in which two pictures of one size clearly differ.
double shareThatDiffers(const QImage& left, const QImage& right) {
    double differing = 0;
    for (int y = 0; y < left.height(); ++y) {
        for (int x = 0; x < left.width(); ++x) {
            differing += std::abs(qGray(left.pixel(x, y)) - qGray(right.pixel(x, y))) > 64 ? 1 : 0;
        }
    }
    return differing / (left.width() * left.height());
}

QAction& actionOf(const QMenu& menu, const QString& start) {
    for (QAction* action : menu.actions()) {
        if (action->text().remove('&').startsWith(start)) {
            return *action;
        }
    }
    throw std::runtime_error("no action starts with " + start.toStdString());
}

ExportMenu& exportMenuOf(const WindowDriver& driver) {
    return *driver.window.findChild<ExportMenu*>();
}

void exportTo(const WindowDriver& driver, const QString& action, const QString& path) {
    answerWithFile(path);
    actionOf(exportMenuOf(driver), action).trigger();
    WindowDriver::waitFor([&] { return !exportMenuOf(driver).isWriting(); });
}

/// Texts in which Qt would take the name for markup.
QStringList textsReadAsMarkup(const QWidget& window) {
    QStringList guessed;
    for (const QWidget* widget : window.findChildren<QWidget*>()) {
        guessed << widget->toolTip();
        if (const auto* label = qobject_cast<const QLabel*>(widget);
            label && label->textFormat() != Qt::PlainText) {
            guessed << label->text();
        }
        const auto* view = qobject_cast<const QAbstractItemView*>(widget);
        const QAbstractItemModel* model = view ? view->model() : nullptr;
        for (int row = 0; model != nullptr && row < model->rowCount(); ++row) {
            for (int column = 0; model->hasIndex(row, column); ++column) {
                guessed << model->index(row, column).data(Qt::ToolTipRole).toString();
            }
        }
    }
    return guessed.filter("<b>x</b>");
}

} // namespace

class ExportTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void init() { applyTheme(ThemeKind::Light); }

    void aChartsMenuSavesAndCopiesIt() {
        const WindowDriver driver(exportedScenario());
        auto& chart = driver.find<Plot>("Step time");
        QVERIFY(chart.focusPolicy() & Qt::TabFocus);
        QContextMenuEvent menuKey(QContextMenuEvent::Keyboard, {}, chart.mapToGlobal(QPoint()));
        QCoreApplication::sendEvent(&chart, &menuKey);
        auto& menu = driver.find<QMenu>("chartMenu");
        menu.setAttribute(Qt::WA_DeleteOnClose, false);
        menu.close();

        answerWithFile(folder_.filePath("chart"));
        actionOf(menu, "Save as PNG").trigger();
        const QImage png(folder_.filePath("chart.png"));
        QCOMPARE(png.size(), 2 * chart.size());
        const QImage onScreen = chart.grab().toImage().scaled(chart.size());
        QVERIFY(shareThatDiffers(png.scaled(chart.size(), {}, Qt::SmoothTransformation), onScreen) < 0.04);
        actionOf(menu, "Copy").trigger();
        QCOMPARE(shareThatDiffers(png, QGuiApplication::clipboard()->image()), 0);

        answerWithFile(folder_.filePath("chart"));
        actionOf(menu, "Save as SVG").trigger();
        const QByteArray svg = bytesOfFile(folder_.filePath("chart.svg"));
        QVERIFY(textsOfSvg(svg).contains("Step time"));
        QVERIFY(shareThatDiffers(imageOfSvg(svg, chart.size()), onScreen) < 0.04);
    }

    static void anSvgHoldsAnyText() {
        const QByteArray svg = toSvg({"</title>&\x01", {100, 50}, [](QPainter& painter) {
                                          painter.drawText(0, 20, QString(markupName) + " <rect \x02");
                                      }});
        QVERIFY(textsOfSvg(svg).join("").startsWith(QString(markupName) + " <rect"));
    }

    static void anSvgKeepsThinRulesAndTheFontOfTheScreen() {
        const QFont font = scaledFont(0.93);
        const QByteArray svg = toSvg({"", {100, 50}, [&](QPainter& painter) {
                                          painter.fillRect(0, 0, 20, 10, Qt::red);
                                          painter.fillRect(0, 20, 20, 1, Qt::red);
                                          painter.setFont(font);
                                          painter.drawText(0, 40, "text");
                                      }});
        VERIFY_CONTAINS(svg.toStdString(),
                        "<rect shape-rendering=\"crispEdges\" x=\"0\" y=\"0\" width=\"20\"");
        VERIFY_CONTAINS(svg.toStdString(), "<rect x=\"0\" y=\"20\"");
        VERIFY_CONTAINS(svg.toStdString(), QFontInfo(font).family().toStdString() +
                                               ", sans-serif\" font-size=\"" +
                                               std::to_string(QFontInfo(font).pixelSize()) + '"');
    }

    static void anSvgDrawsNoSeriesOutsideItsAxes() {
        const QColor red(Qt::red);
        const PlotContent content{
            .series = {{Series::Style::Line, red, {}, {{-1, 0.5}, {0.3, 0.5}, {0.4, -2}, {0.6, 3}, {2, 0.5}}},
                       {Series::Style::Area, red, {}, {{0.8, -1}, {0.8, 0.2}, {3, 0.2}, {3, -1}}},
                       {Series::Style::Dots, red, {}, {{-0.1, 0.8}, {0.1, 0.8}}}}};
        const QSize size(400, 300);
        const QImage drawn = imageOfSvg(toSvg(pictureOf(content, size)), size);
        const QRectF area = plotArea(size);
        const auto isRed = [&](QPoint at) { return qRed(drawn.pixel(at)) - qGreen(drawn.pixel(at)) > 128; };
        for (const QPointF& inside :
             {QPointF(0.1, 0.5), QPointF(0.5, 0.5), QPointF(0.9, 0.1), QPointF(0.1, 0.8)}) {
            const QPointF place =
                area.bottomLeft() + QPointF(inside.x() * area.width(), -inside.y() * area.height());
            QVERIFY(isRed(place.toPoint()));
        }
        // Half a line's width.
        const QRect allowed = area.toRect() + QMargins(2, 2, 2, 2);
        for (int y = 0; y < size.height(); ++y) {
            for (int x = 0; x < size.width(); ++x) {
                QVERIFY(allowed.contains(x, y) || !isRed({x, y}));
            }
        }
    }

    static void aZoomedFabricKeepsOffItsLegend() {
        Scene scene{.shapes = {{{-50, 50, 150, 150}, 4, 0, Qt::red},
                               Shape::box({80, -20, 60, 50}, 0, Qt::red),
                               Shape::disc({300, 300}, 5, Qt::red)},
                    .captions = {{{10, 10, 40, 20}, "in", Qt::black}, {{10, 110, 40, 20}, "out", Qt::black}}};
        scene.clipTo({0, 0, 100, 100});
        QCOMPARE(scene.shapes.size(), 2U);
        // y = 75 + x / 2
        QCOMPARE(scene.shapes[0].axis, QLineF(0, 75, 50, 100));
        QCOMPARE(scene.shapes[1].axis, QLineF(80, 15, 100, 15));
        QCOMPARE(scene.shapes[1].thickness, 30);
        QVERIFY(scene.captions.size() == 1 && scene.captions[0].text == "in");
    }

    static void everyTabExportsVectorsAndKeepsNamesAsText() {
        WindowDriver driver(scenarioOfOddNames(), {1600, 900});
        driver.workspace.baseline.pin();
        Scenario changed = driver.scenario();
        changed.jobs[0].steps = 10;
        driver.workspace.document.edit(changed, markupName);
        for (const std::string_view tab : tabNames) {
            driver.workspace.navigation.showNamed(tab);
            driver.settle();
            QCOMPARE(textsReadAsMarkup(driver.window), QStringList());
            emit exportMenuOf(driver).aboutToShow();
            qsizetype pictures = 1;
            for (QWidget* widget : driver.window.findChildren<QWidget*>()) {
                if (auto* chart = dynamic_cast<Chart*>(widget); chart != nullptr && chart->isVisible()) {
                    const QByteArray svg = toSvg(chart->picture());
                    QVERIFY2(!textsOfSvg(svg).isEmpty() && !svg.contains("<image"),
                             qPrintable(chart->accessibleName()));
                    ++pictures;
                }
            }
            QCOMPARE(exportMenuOf(driver).findChildren<QMenu*>().size(), pictures);
        }
        const QByteArray fabric = toSvg(pictureOf(driver.window.fabricView()));
        QVERIFY(!fabric.contains("<image"));
        for (const char* text : {"16 GPUs", "Offered load", markupName, "=1+1"}) {
            QVERIFY2(textsOfSvg(fabric).contains(text), text);
        }
    }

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
