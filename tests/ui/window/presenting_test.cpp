// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/menu_driver.h"

#include "tests/support/checks.h"
#include "ui/export/report/report.h"
#include "ui/plot/plot_labels.h"
#include "ui/theme/magnification.h"
#include "ui/window/presenter.h"

#include <QClipboard>
#include <QMenu>
#include <QScreen>
#include <QTabBar>

namespace stallscope::ui {
namespace {

double thickestLink(const MenuDriver& ui) {
    double thickest = 0;
    for (const Target& target : ui.window.fabricView().scene().targets) {
        thickest = std::max(thickest, target.kind == Target::Kind::Link ? target.outline.thickness : 0);
    }
    return thickest;
}

} // namespace

class PresentingTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void presentingFillsTheScreenAndLeavesNoTrace() {
        MenuDriver ui;
        const QRect normal = ui.window.geometry();
        const QFont headline = ui.find("Largest cost").font();
        const QSize field = ui.field("fabric.gpus").size();
        ui.press(Qt::Key_F5);
        QVERIFY(ui.window.isFullScreen());
        QTRY_COMPARE(ui.window.geometry(), ui.window.screen()->geometry());
        ui.press(Qt::Key_Escape);
        QVERIFY(!ui.window.isFullScreen() && !ui.action("Present").isChecked());
        QTRY_COMPARE(ui.window.geometry(), normal);
        QCOMPARE(QFontInfo(ui.find("Largest cost").font()).pixelSize(), QFontInfo(headline).pixelSize());
        QTRY_COMPARE(ui.field("fabric.gpus").size(), field);
    }

    static void everyPageFitsAProjector_data() {
        QTest::addColumn<QSize>("area");
        QTest::addColumn<double>("minGrowth");
        QTest::newRow("720p") << QSize(1280, 720) << 1.0;
        QTest::newRow("1080p") << QSize(1920, 1080) << 1.5;
    }

    static void everyPageFitsAProjector() {
        QFETCH(QSize, area);
        QFETCH(double, minGrowth);
        MenuDriver ui;
        const double type = ui.find("jobLine").font().pointSizeF();
        const double link = thickestLink(ui);
        const double curve = penOf({}).widthF();
        ui.workspace.baseline.pin();
        ui.window.presenter().start(area);
        for (const std::string_view name : tabNames) {
            ui.workspace.navigation.showNamed(name);
            ui.settle();
            QCoreApplication::processEvents();
            const QSize needed = ui.window.minimumSizeHint();
            QVERIFY2(needed.boundedTo(area) == needed, std::string(name).c_str());
            QCOMPARE(ui.window.size(), area);
        }
        QVERIFY(ui.find("jobLine").font().pointSizeF() > minGrowth * type);
        QVERIFY(thickestLink(ui) > 1.2 * minGrowth * link);
        QVERIFY(penOf({}).widthF() > 1.2 * minGrowth * curve);
    }

    static void aClickerTurnsPagesAndBlanksOnlyWhilePresenting() {
        MenuDriver ui;
        ui.tabs().tabBar()->setFocus();
        ui.press(Qt::Key_PageDown);
        QCOMPARE(ui.tab(), View::Overview);
        ui.window.presenter().start({1280, 720});
        ui.slider("fabric.gpus").setFocus();
        ui.press(Qt::Key_PageDown);
        QCOMPARE(ui.tab(), View::Timeline);
        ui.press(Qt::Key_PageUp);
        ui.press(Qt::Key_PageUp);
        QCOMPARE(ui.tab(), View::Goodput);

        for (const Qt::Key blank : {Qt::Key_B, Qt::Key_Period}) {
            ui.press(blank);
            QImage black(ui.window.size(), QImage::Format_RGB32);
            black.fill(Qt::black);
            QCOMPARE(ui.window.screenshot(), black);
            ui.press(Qt::Key_PageDown);
            QVERIFY(ui.window.fabricView().isVisible());
            QCOMPARE(QApplication::focusWidget(), &ui.slider("fabric.gpus"));
            QCOMPARE(ui.tab(), View::Goodput);
        }
        QVERIFY(ui.scenario() == smallJob());

        ui.document().reset(smallJob(), {}, DocumentUse::Lesson);
        ui.press(Qt::Key_PageDown);
        QCOMPARE(ui.tab(), View::Goodput);
    }

    static void exportsKeepTheirSizeWhilePresenting() {
        MenuDriver ui;
        const ReportFacts facts =
            gatherFacts({.subject = {ui.scenario()}}, [](double, const std::string&) {}, {});
        const qsizetype usual = typesetReport(facts).size();
        ui.window.presenter().start({1920, 1080});
        ui.settle();
        // Only the time of writing differs, and it has a fixed length.
        QCOMPARE(typesetReport(facts).size(), usual);

        auto& plot = ui.find<Plot>("JCT");
        QMenu menu;
        addPictureActions(menu, plot, [&] { return plot.picture(); });
        menu.actions().back()->trigger();
        QCOMPARE(QGuiApplication::clipboard()->image().size(), plot.size() / magnified(1) * 2);
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::PresentingTest)
#include "presenting_test.moc"
