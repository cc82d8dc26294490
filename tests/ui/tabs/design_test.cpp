#include "tests/support/checks.h"

#include "core/imports/opened_file.h"
#include "tests/support/program_run.h"
#include "tests/ui/files/file_dialog.h"
#include "tests/ui/window_driver.h"
#include "ui/export/export_menu.h"
#include "ui/files/autosave.h"
#include "ui/files/file_menu.h"
#include "ui/plot/plot_labels.h"
#include "ui/tabs/compare/pareto_plot.h"

#include <QMessageBox>
#include <QTreeWidget>

namespace stallscope::ui {
namespace {

struct DesignDriver : WindowDriver {
    explicit DesignDriver(View view)
        : WindowDriver(quickScenario({"runs=3", "fabric.gpus=96", "loss.rate=0", "jobs.0.steps=20"}),
                       {1600, 900}) {
        Shortlist asked;
        asked.requirements.varied = {DesignVariable::LeafOversubscription, DesignVariable::Stack};
        shortlist().edit(asked, "");
        show(view);
    }

    OpenShortlist& shortlist() { return workspace.document.shortlist(); }
    const DesignSearch& search() const { return *workspace.designs.search().answer(); }

    void show(View view) {
        workspace.navigation.show(view);
        settle();
        QCoreApplication::processEvents();
    }

    QString cell(const QString& table, int row, int column) const {
        return find<QTreeWidget>(table).topLevelItem(row)->text(column).trimmed();
    }

    void pickFrom(QMenu& menu, const QString& start) const {
        emit menu.aboutToShow();
        for (QAction* action : menu.actions()) {
            if (action->text().remove('&').startsWith(start)) {
                action->trigger();
                settle();
                return;
            }
        }
        throw std::runtime_error("no action starts with " + start.toStdString());
    }

    void pick(const QString& button, const QString& start) const {
        pickFrom(*find(button).findChild<QMenu*>(), start);
    }

    /// The open scenario, and the same at 4:1.
    void shortlistTwo() {
        click("shortlistFirst");
        workspace.document.set(findSetting("fabric.oversubscription"), 4.0);
        click("shortlistAdd");
        settle();
    }
};

} // namespace

class DesignTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void aPriceIsTypedIntoTheBillAndNeedsNoSimulation() {
        DesignDriver ui(View::Bill);
        auto& bill = ui.find<QTreeWidget>("bill");
        const auto type = [&](const QString& text) {
            QTest::mouseClick(bill.viewport(), Qt::LeftButton, {},
                              bill.visualRect(bill.model()->index(0, 3)).center());
            WindowDriver::type(*bill.findChildren<QLineEdit*>().back(), text);
            QCoreApplication::processEvents();
        };
        type("$10,000");
        QCOMPARE(ui.scenario().prices.parts[0].price.value, 10'000.0);
        QVERIFY(ui.workspace.runner.isCurrent());
        // Three leaves.
        QCOMPARE(ui.cell("bill", 0, 4), "$30,000");
        QCOMPARE(ui.cell("bill", 0, 7), "Edited");
        type("cheap");
        QVERIFY(ui.text("billNotes").contains("prices.tomahawk4"));
        QCOMPARE(ui.cell("bill", 0, 3), "$10,000");
    }

    void theBillIsSavedAsTheCommandPrintsIt() {
        const DesignDriver ui(View::Bill);
        answerWithFile(folder_.filePath("bill.csv"));
        ui.click("saveBill");
        QFile file(folder_.filePath("bill.csv"));
        QVERIFY(file.open(QIODevice::ReadOnly));
        QCOMPARE(file.readAll(),
                 test::ProgramRun(CLI_PROGRAM, {"bill", "--csv", "--set", "fabric.gpus=96"}).output);
    }

    static void aClickOnThePlotLoadsADesignAndKeepsTheSearch() {
        DesignDriver ui(View::Search);
        QVERIFY(ui.text("searchAnswer").startsWith("The cheapest within 3%: "));
        const Scenario start = ui.scenario();
        const RatedDesign chosen = ui.search().designs.at(ui.search().cheapest().value_or(-1));
        auto& plot = ui.find<Plot>("pareto");
        const QRectF area = plotArea(plot.size());
        const QPointF place = placeOnParetoPlot(chosen);
        QTest::mouseClick(&plot, Qt::LeftButton, {},
                          QPointF(area.left() + plot.content().x.shareOf(place.x()) * area.width(),
                                  area.bottom() - plot.content().y.shareOf(place.y()) * area.height())
                              .toPoint());
        QVERIFY(ui.scenario() != start && ui.scenario().fabric == chosen.scenario.fabric);
        QVERIFY(!plot.content().stale && !ui.workspace.designs.search().isBusy());

        ui.click("shortlistFound");
        QCOMPARE(ui.shortlist().value().designs.size(), 2U);
        QCOMPARE(ui.shortlist().value().find(start), 0U);

        ui.workspace.document.set(findSetting("fabric.gpus"), 64.0);
        QVERIFY(plot.content().stale && ui.text("searchStatus").contains("has changed"));
        ui.click("startSearch");
        ui.show(View::Search);
        QCOMPARE(ui.search().start().scenario.fabric.gpus, 64);
    }

    static void newRequirementsSearchAgainAndStopStops() {
        DesignDriver ui(View::Search);
        const QWidget& page = *ui.find("pareto").parentWidget();
        WindowDriver::type(*page.findChild<QLineEdit*>("designTarget"), "12.5%");
        QCOMPARE(ui.shortlist().value().requirements.maxSlowdown, 0.125);
        ui.pickFrom(*page.findChild<QWidget*>("designWorkloads")->findChild<QMenu*>(), "All-to-all");
        ui.show(View::Search);
        VERIFY_CONTAINS(ui.text("searchAnswer").toStdString(), "within 12.5%");
        QCOMPARE(ui.search().workloads.size(), 2U);

        WindowDriver::type(*page.findChild<QLineEdit*>("designTarget"), "fast");
        QVERIFY(ui.text("notice").contains("Target slowdown"));
        ui.workspace.document.set(findSetting("fabric.gpus"), 512.0);
        ui.click("startSearch");
        QVERIFY(ui.workspace.designs.search().isBusy());
        ui.click("startSearch");
        QVERIFY(ui.workspace.designs.isSettled());
    }

    static void theShortlistShowsEachDesignAndUndoesARemoval() {
        DesignDriver ui(View::Shortlist);
        ui.shortlistTwo();
        QCOMPARE(ui.cell("shortlist", 1, 0), "2  4:1  (open)");
        QVERIFY(ui.cell("shortlist", 1, 7).contains(QRegularExpression(R"(^\d)")));
        QCOMPARE(ui.find<Plot>("shortlistSteps").content().series.size(), 2U);
        ui.click("shortlistAdd");
        QVERIFY(ui.text("notice").contains("already design 2"));

        auto& table = ui.find<QTreeWidget>("shortlist");
        table.setCurrentItem(table.topLevelItem(0));
        ui.pick("shortlistActions", "Load");
        QCOMPARE(ui.scenario().fabric.oversubscription, 1.0);
        ui.pick("shortlistActions", "Remove");
        QCOMPARE(table.topLevelItemCount(), 1);
        ui.workspace.document.undoStack().undo();
        QCOMPARE(table.topLevelItemCount(), 2);
    }

    void aShortlistIsSavedReopenedAndNeverLostUnasked() {
        DesignDriver ui(View::Shortlist);
        ui.shortlistTwo();
        ui.workspace.document.reset({.runs = 2});
        auto& files = *ui.window.findChild<FileMenu*>();
        QTimer::singleShot(0,
                           [] { qobject_cast<QMessageBox*>(QApplication::activeModalWidget())->reject(); });
        QVERIFY(!files.mayClose());
        const Shortlist made = ui.shortlist().value();
        answerWithFile(folder_.filePath("list.json"));
        ui.pick("shortlistActions", "Save");
        QVERIFY(files.mayClose());

        DesignDriver other(View::Overview);
        other.window.findChild<FileMenu*>()->open({folder_.filePath("list.json")});
        other.settle();
        QVERIFY(other.shortlist().value() == made && other.scenario() == made.designs[0]);
        // Save must not write one scenario over the file.
        QVERIFY(other.find("shortlist").isVisible() && other.workspace.document.filePath().isEmpty());
    }

    static void aShortlistSurvivesACrash() {
        const QTemporaryDir folder;
        Shortlist made;
        made.add({}, "Kept");
        {
            Document document;
            const Autosave autosave(document, folder.path());
            document.shortlist().edit(made, "");
            WindowDriver::waitFor([&] { return !QDir(folder.path()).entryList({"*.json"}).isEmpty(); });
        }
        Document document;
        QVERIFY(Autosave(document, folder.path()).restore());
        QVERIFY(document.shortlist().value() == made && document.shortlist().isModified());
    }

    void theReportOfAShortlistOpensWithItsAnswer() {
        DesignDriver ui(View::Shortlist);
        ui.shortlistTwo();
        Shortlist named = ui.shortlist().value();
        named.question = "Is <b>thin</b> enough?";
        named.rename(1, "<i>Thin</i> & cheap");
        ui.shortlist().edit(named, "");
        const QString path = folder_.filePath("review.pdf");
        auto& exports = *ui.window.findChild<ExportMenu*>();
        answerWithFile(path);
        exports.actions().front()->trigger();
        WindowDriver::waitFor([&] { return !exports.isWriting(); });

        const std::string first = test::ProgramRun("pdftotext", {"-l", "1", path, "-"}).output.toStdString();
        for (const char* part : {"Is <b>thin</b> enough?", "The recommendation", "<i>Thin</i> &", "Goodput",
                                 "The assumptions that decide it"}) {
            QVERIFY2(first.find(part) != std::string::npos, part);
        }
        const std::string all = test::ProgramRun("pdftotext", {path, "-"}).output.toStdString();
        std::size_t place = first.find("The assumptions that decide it");
        for (const char* heading :
             {"The fabrics", "Cost against throughput", "Where the time goes", "The loss trade-off",
              "The bill of materials", "How far the model is validated", "Settings, and how to reproduce"}) {
            place = all.find(heading, place);
            QVERIFY2(place != std::string::npos, heading);
        }
        QCOMPARE(test::ProgramRun("pdfdetach", {"-saveall", "-o", folder_.path(), path}).status, 0);
        QVERIFY(openFile(folder_.filePath("shortlist.json").toStdString()).shortlist == named);
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::DesignTest)
#include "design_test.moc"
