#include "tests/support/checks.h"

#include "core/formats/sweep_csv.h"
#include "tests/support/scenarios.h"
#include "tests/ui/window_driver.h"
#include "ui/tabs/sweep/budget_bars.h"
#include "ui/tabs/sweep/contour.h"
#include "ui/tabs/sweep/sweep_chart.h"
#include "ui/tabs/sweep/sweep_pane.h"
#include "ui/widgets/figure_table.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QFile>

namespace stallscope::ui {
namespace {

/// The window on a scenario that is quick to simulate.
class TradeOffDriver : public WindowDriver {
public:
    explicit TradeOffDriver(View tab, const std::string& settings = {})
        : WindowDriver(
              test::defaultsWith({"runs=3; fabric.gpus=64; jobs.0.collectives.0.bytes=16 MiB", settings})) {
        workspace.navigation.show(tab);
    }

    void change(const std::string& settings) {
        workspace.document.edit(test::with(scenario(), {settings}), "a change");
    }
    SweepChart& chart() const { return find<SweepChart>("sweepChart"); }

    void sweep(const QString& picker, const QString& key, const QString& values) const {
        auto& box = *find(picker).findChild<QComboBox*>();
        box.setCurrentIndex(box.findData(key));
        emit box.activated(box.currentIndex());
        type(field(picker), values);
    }

    SweepView finishedSweep() const {
        std::optional<SweepView> view;
        waitFor([&] {
            view = chart().view();
            return view && !chart().isStale() && view->sweep.pending().empty();
        });
        return view ? *view : throw std::logic_error("there is no sweep");
    }

    void clickPoint(std::size_t point) const {
        const SweepView view = finishedSweep();
        QTest::mouseClick(&chart(), Qt::LeftButton, {},
                          SweepPicture(view, chart().size()).placeOf(point).toPoint());
    }

    void waitForText(const QString& label, const QString& part) const {
        waitFor([&] { return text(label).contains(part) && !text(label).endsWith(u'…'); });
    }
};

} // namespace

class TradeOffsTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:

    static void bShowsOverAAndOneCanGoBack() {
        TradeOffDriver driver(View::Compare);
        const Scenario a = driver.scenario();
        driver.click("pinFirst");
        VERIFY_CONTAINS(driver.text("compareVerdict").toStdString(), "Change any setting");
        driver.change("jobs.0.compute_ms=10; fabric.oversubscription=2");
        driver.waitForText("compareVerdict", "B is better");
        VERIFY_CONTAINS(driver.text("compareVerdict").toStdString(), "64 fewer transceivers");
        QCOMPARE(driver.find<FigureTable>("From A to B").topLevelItem(1)->text(0), "Compute: 20 ms → 10 ms");
        const PlotContent& jct = driver.find<Plot>("JCT of A and B").content();
        QCOMPARE(jct.series.size(), 2U);
        // 1,000 steps, each some 10 ms shorter.
        VERIFY_NEAR(jct.markers.at(0).x - jct.markers.at(1).x, 10, 0.1);
        QVERIFY(driver.window.minimumSizeHint().height() <= 720 &&
                driver.window.minimumSizeHint().width() <= 1280);

        driver.click("backToA");
        QVERIFY(driver.scenario() == a);
        driver.workspace.document.undoStack().undo();
        QCOMPARE(driver.scenario().fabric.oversubscription, 2.0);
        driver.click("unpin");
        QVERIFY(driver.find("pinFirst").isVisible());
    }

    static void anEarlyPinIsFinishedInTheBackground() {
        TradeOffDriver driver(View::Compare);
        Baseline& baseline = driver.workspace.baseline;
        driver.change("runs=50");
        baseline.pin();
        QVERIFY(!baseline.result());
        driver.change("seed=5");
        driver.waitForText("compareNotes", "seeds differ");
        QCOMPARE(baseline.result()->runs, 50);
        QCOMPARE(baseline.result()->scenario.seed, 1);

        driver.change("faults.0.kind=link-down; faults.0.at=gpu0-leaf0");
        driver.waitForText("compareVerdict", "B cannot run");
        baseline.pin();
        driver.waitForText("compareVerdict", "A cannot run");
    }

    static void oneClickMapsGpusAgainstLossAndAnotherLoadsAPoint() {
        TradeOffDriver driver(View::Sweep, "runs=1");
        const Scenario before = driver.scenario();
        driver.click("gpusAgainstLoss");
        const SweepView view = driver.finishedSweep();
        QCOMPARE(view.style, SweepStyle::Map);
        QCOMPARE(view.sweep.points.size(), 400U);
        driver.clickPoint(19);
        QVERIFY(driver.scenario() == test::with(before, {"fabric.gpus=8; loss.rate=1%"}));
        // The sweep does not start again.
        QVERIFY(!driver.chart().isStale());
        QCOMPARE(driver.finishedSweep().loaded, std::optional<std::size_t>(19));
        driver.workspace.document.undoStack().undo();
        QVERIFY(driver.scenario() == before);
    }

    void curvesFollowTheScenarioAndTheKeyboard() {
        TradeOffDriver driver(View::Sweep);
        driver.sweep("Swept parameter", "routing.qps", "1, 2, 4");
        driver.sweep("Second parameter", "routing.scheme", "ecmp, flowlet");
        QCOMPARE(driver.finishedSweep().sweep.points.size(), 6U);
        for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Right, Qt::Key_Up, Qt::Key_Return}) {
            QTest::keyClick(&driver.chart(), key);
        }
        QVERIFY(driver.scenario().routing.queuePairs == 4 &&
                driver.scenario().routing.scheme == RoutingScheme::Flowlet);

        driver.change("jobs.0.compute_ms=200");
        QVERIFY(driver.chart().isStale());
        const SweepView view = driver.finishedSweep();
        QCOMPARE(view.sweep.plan.scenario.jobs[0].compute.count(), 200.0);

        QFile file(folder_.filePath("sweep.csv"));
        driver.find<SweepPane>("sweepPane").saveTo(file.fileName());
        QVERIFY(file.open(QIODevice::ReadOnly));
        QCOMPARE(file.readAll().toStdString(), sweepToCsv(view.sweep));
    }

    static void aSweepCountsThePointsThatAreWarnedOf() {
        const TradeOffDriver driver(View::Sweep, "loss.rate=0");
        // A leaf has 32 ports down and 32 up.
        driver.sweep("Swept parameter", "fabric.switch_radix", "32, 64, 128");
        driver.sweep("Second parameter", "seed", "1, 2");
        driver.waitForText("sweepStatus", "6 points of 3 runs");
        VERIFY_CONTAINS(driver.text("sweepStatus").toStdString(), "2 with warnings");
    }

    static void whatCannotBeSweptOrLoadedSaysWhy() {
        const TradeOffDriver driver(View::Sweep);
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the window may change the original
        const Scenario before = driver.scenario();
        driver.sweep("Swept parameter", "jobs.0.gpus", "many");
        VERIFY_CONTAINS(driver.chart().message().toStdString(), "jobs.0.gpus");
        driver.sweep("Swept parameter", "jobs.0.gpus", "8, 32");
        driver.sweep("Second parameter", "fabric.gpus", "16");
        VERIFY_CONTAINS(describePoint(driver.finishedSweep(), 1).toStdString(), "cannot run");
        driver.clickPoint(1);
        QVERIFY(driver.scenario() == before);
        VERIFY_CONTAINS(driver.text("sweepStatus").toStdString(), "32 is more than the 16");
    }

    static void aClickLoadsABudgetsRate() {
        TradeOffDriver driver(View::Sweep, "fabric.gpus=16; jobs.0.collectives.0.bytes=1 MiB");
        driver.click("sweepBudget");
        driver.find<QComboBox>("budgetFigure").setCurrentIndex(1);
        WindowDriver::type(driver.find<QLineEdit>("budgetLimit"), "50%");
        driver.waitForText("budgetSentence", "stall probability under 50%");
        auto& bars = driver.find<BudgetBars>("Loss budget per packet, by transport");
        QTest::mouseClick(&bars, Qt::LeftButton, {}, bars.rowOf(1).center().toPoint());
        QCOMPARE(driver.scenario().transport.protocol, Protocol::SelectiveRepeat);
        QCOMPARE(driver.scenario().loss.per, LossUnit::Packet);
        driver.settle();
        VERIFY_NEAR(driver.workspace.selectedJob()->stall.formula.value, 0.5, 0.02);

        WindowDriver::type(driver.find<QLineEdit>("budgetLimit"), "200%");
        VERIFY_CONTAINS(driver.text("budgetSentence").toStdString(), "not allowed");
    }

    static void aContourFollowsAPlaneAndSkipsHoles() {
        const std::vector<double> places{0, 1, 3};
        // x + y, which is 2.5 on a straight line from (0, 2.5) to (2.5, 0).
        std::vector<std::optional<double>> heights{0, 1, 3, 1, 2, 4, 3, 4, 6};
        double length = 0;
        for (const QLineF& line : traceContour(heights, places, places, 2.5)) {
            VERIFY_NEAR(line.x1() + line.y1(), 2.5, 1e-9);
            length += line.length();
        }
        VERIFY_NEAR(length, std::hypot(2.5, 2.5), 1e-9);
        heights[4].reset();
        QVERIFY(traceContour(heights, places, places, 2.5).empty());
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::TradeOffsTest)
#include "trade_offs_test.moc"
