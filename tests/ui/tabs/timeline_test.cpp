// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "tests/support/scenarios.h"
#include "ui/plot/plot_labels.h"
#include "ui/plot/rank_heat_map.h"
#include "ui/tabs/timeline/timeline_chart.h"
#include "ui/theme/theme.h"
#include "ui/widgets/state_colors.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QPaintEngine>
#include <QPainterPath>
#include <QTabBar>
#include <QTreeWidget>

namespace stallscope::ui {
namespace {

Scenario smallScenario(const std::vector<std::string>& assignments = {}) {
    return test::with(test::defaultsWith({"runs=20; fabric.gpus=64"}), assignments);
}

/// All compute for 1 s and one for 3 s. Then all communicate for 1 s.
std::shared_ptr<StepTrace> traceWithStraggler(Rank ranks, Rank straggler) {
    const auto all = [&](float time) { return std::vector(ranks, time); };
    std::vector<float> computed = all(1);
    computed[straggler] = 3;
    auto trace = std::make_shared<StepTrace>();
    trace->duration = Seconds{4};
    trace->gpus.resize(ranks);
    std::iota(trace->gpus.begin(), trace->gpus.end(), 0);
    trace->segments = {{"compute", Activity::Compute, false, all(0), computed},
                       {"wait", Activity::Wait, false, computed, all(3)},
                       {"all-reduce", Activity::Communicate, false, all(3), all(4)}};
    std::vector<RankedWait> waits;
    for (Rank rank = 0; rank < ranks; ++rank) {
        waits.push_back({rank, {computed[rank], 3, straggler, RankState::WaitingForGpu}});
    }
    trace->waits = RankWaits(waits, ranks);
    return trace;
}

/// Counts the shapes that a vector export would hold.
class ShapeCounter : public QPaintDevice, public QPaintEngine {
public:
    ShapeCounter() : QPaintEngine(AllFeatures) {}

    QPaintEngine* paintEngine() const override { return const_cast<ShapeCounter*>(this); }
    bool begin(QPaintDevice* /*device*/) override { return true; }
    bool end() override { return true; }
    void updateState(const QPaintEngineState& /*state*/) override {}
    void drawPixmap(const QRectF& /*to*/, const QPixmap& /*pixmap*/, const QRectF& /*from*/) override {}
    void drawTextItem(const QPointF& /*at*/, const QTextItem& /*text*/) override { ++shapes; }
    void drawPolygon(const QPointF* /*points*/, int /*count*/, PolygonDrawMode /*mode*/) override {
        ++shapes;
    }
    void drawPath(const QPainterPath& path) override { shapes += 1 + path.elementCount() / 5; }
    Type type() const override { return User; }

    int shapes = 0;

protected:
    int metric(PaintDeviceMetric metric) const override {
        if (metric == PdmDevicePixelRatioScaled) {
            return static_cast<int>(devicePixelRatioFScale());
        }
        return metric == PdmDevicePixelRatio ? 1 : metric == PdmWidth || metric == PdmHeight ? 2000 : 96;
    }
};

/// Clicks the last bar of a histogram, and gives its edges as drawn.
std::pair<double, double> clickLastBar(Plot& plot) {
    const PlotContent& content = plot.content();
    const QList<QPointF> corners = content.series.front().points.last(4);
    const QRectF area = plotArea(plot.size());
    const double middle = (corners.front().x() + corners.back().x()) / 2;
    const double x = area.left() + (middle - content.x.low) / (content.x.high - content.x.low) * area.width();
    QTest::mouseClick(&plot, Qt::LeftButton, {}, QPointF(x, area.center().y()).toPoint());
    const double reach = (corners.back().x() - corners.front().x()) * 0.6;
    return {middle - reach, middle + reach};
}

} // namespace

class TimelineTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void everyRankHasOneRow() {
        for (const Rank ranks : {1, 7, 100, 4097}) {
            const RankRows rows({5, 5 + ranks}, {0, 10, 100, 133}, 2, 1000);
            for (Rank rank = 5; rank < 5 + ranks; ++rank) {
                QVERIFY(rows.ranksOf(rows.rowOf(rank)).contains(rank));
                QCOMPARE(rows.rowAt(rows.y(rank)), rows.rowOf(rank));
            }
        }
    }

    static void oneStragglerNeverVanishes() {
        for (const Rank ranks : {8, 256, 131072}) {
            const Rank straggler = ranks * 5 / 7;
            TimelineChart chart(traceWithStraggler(ranks, straggler));
            chart.resize(600, 200);
            const QImage picture = chart.grab().toImage();
            const auto colorAt = [&](Rank rank, double time) {
                const QPointF place = chart.placeOf(rank, Seconds{time});
                return picture.pixelColor(static_cast<int>(place.x()), static_cast<int>(place.y()));
            };
            QCOMPARE(colorAt(straggler, 2), colorOf(RankState::Computing));
            QCOMPARE(colorAt(0, 2), colorOf(RankState::WaitingForGpu));
            QCOMPARE(colorAt(straggler, 3.5), colorOf(RankState::Communicating));

            const QPointF place = chart.placeOf(straggler, Seconds{2});
            QTest::mouseClick(&chart, Qt::LeftButton, {},
                              QPoint(static_cast<int>(place.x()), static_cast<int>(place.y())));
            QCOMPARE(chart.selectedRank(), std::optional(straggler));
        }
    }

    static void theWaitAfterALossIsDrawnAndThePathLeavesTheCulpritsRowClear() {
        const std::shared_ptr<StepTrace> trace = traceWithStraggler(8, 5);
        trace->waits = RankWaits(std::array{RankedWait{2, {3.2F, 3.8F, 1, RankState::WaitingForLoss}}}, 8);
        trace->criticalPath = {{Activity::Compute, 5, 5, {}, Seconds{3}},
                               {Activity::Communicate, 5, 5, Seconds{3}, Seconds{4}}};
        TimelineChart chart(trace);
        chart.resize(600, 300);
        const QImage picture = chart.grab().toImage();
        const auto colorAt = [&](Rank rank, double time) {
            return picture.pixelColor(chart.placeOf(rank, Seconds{time}).toPoint());
        };
        QCOMPARE(colorAt(2, 3.5), colorOf(RankState::WaitingForLoss));
        QCOMPARE(colorAt(3, 3.5), colorOf(RankState::Communicating));
        QCOMPARE(colorAt(5, 2), colorOf(RankState::Computing));
    }

    static void shapesHaveABound() {
        constexpr Rank ranks = 131072;
        const std::shared_ptr<StepTrace> trace = traceWithStraggler(ranks, 9);
        auto timings =
            std::make_shared<StepTimings>(StepTimings{.gpus = trace->gpus, .send = RankTimes(ranks)});
        for (Rank rank = 0; rank < ranks; ++rank) {
            const Seconds time{4.0 * rank / ranks};
            trace->lossMarks.push_back({rank * 7919 % ranks, rank, time, Seconds{0.001}});
            trace->criticalPath.push_back({Activity::Communicate, rank, (rank + 1) % ranks, time,
                                           time + Seconds{4.0 / ranks}, std::to_string(rank)});
        }
        for (int step = 0; step < 20; ++step) {
            timings->steps.push_back({step});
            std::ranges::generate(timings->send.addStep(), [time = 0.0F]() mutable { return ++time; });
        }
        TimelineChart timeline(trace);
        RankHeatMap heatMap(timings);
        for (QWidget* chart : std::initializer_list<QWidget*>{&timeline, &heatMap}) {
            ShapeCounter counter;
            chart->resize(1200, 700);
            chart->render(&counter);
            QVERIFY(counter.shapes > 100 && counter.shapes < 20000);
        }
        const std::vector<PathStretch> told = summarizePath(*trace);
        QCOMPARE(told.size(), 8U);
        QCOMPARE(told.back().what, "16,384 short legs, 100% sending");
        QCOMPARE(told.back().end.count(), 4.0);
    }

    static void theHeatMapKeepsOneSlowCell() {
        auto timings = std::make_shared<StepTimings>(
            StepTimings{.gpus = std::vector<GpuId>(4096), .consecutive = 300, .compute = RankTimes(4096)});
        for (int step = 0; step < 300; ++step) {
            timings->steps.push_back({step});
            timings->compute.addStep()[1234] = step == 200 ? 2 : 0;
        }
        RankHeatMap map(timings, RankMeasure::Compute);
        map.resize(400, 200);
        const QPointF place = map.placeOf(200, 1234);
        const RankHeatMap::Cell cell = map.cellAt(place).value();
        QVERIFY(cell.step == 200 && cell.rank == 1234);
        QCOMPARE(map.grab().toImage().pixelColor(static_cast<int>(place.x()), static_cast<int>(place.y())),
                 currentTheme().loadScale.back().color);
    }

    static void keysZoomAroundTheSelectedRank() {
        TimelineChart chart(traceWithStraggler(4096, 3000));
        chart.resize(600, 200);
        chart.setSelectedRank(3000);
        for (int press = 0; press < 7; ++press) {
            QTest::keyClick(&chart, Qt::Key_Plus);
        }
        QCOMPARE(chart.ranksInView().size(), 32U);
        QVERIFY(chart.ranksInView().contains(3000));
        const double left = chart.placeOf(0, {}).x();
        QTest::keyClick(&chart, Qt::Key_Period);
        QCOMPARE(chart.timeAt(left).count(), 1.0);
        QTest::keyClick(&chart, Qt::Key_Home);
        QCOMPARE(chart.ranksInView().size(), 4096U);
        QVERIFY(describeRow(*chart.trace(), {2990, 3010}, Seconds{2}).join(' ').contains("compute: 3 s"));
    }

    static void theCriticalPathIsHighlightedOnlyWhileTheStepIsShown() {
        WindowDriver ui(smallScenario({"fabric.gpus=4096", "runs=2", "loss.rate=0", "faults.0.kind=slow-gpu",
                                       "faults.0.at=gpu1717", "faults.0.factor=3"}));
        QVERIFY(!ui.isTagged("critical path"));
        ui.workspace.navigation.show(View::Timeline);
        ui.settle();
        QVERIFY(ui.isTagged("critical path") && ui.isTagged("gpu1717"));
        auto& path = ui.find<QTreeWidget>("Critical path");
        QVERIFY(path.topLevelItem(0)->text(0).startsWith("gpu1717 computes"));
        path.setCurrentItem(path.topLevelItem(0));
        QCOMPARE(ui.workspace.selection.element(), "gpu1717");
        QCOMPARE(ui.find<TimelineChart>("timeline").selectedRank(), std::optional<Rank>(1717));
        QTest::keyClick(&ui.find("timeline"), Qt::Key_Down);
        QVERIFY(ui.text("fabricCaption").startsWith("gpu1718"));

        ui.workspace.navigation.show(View::Overview);
        ui.settle();
        QVERIFY(!ui.isTagged("critical path"));
    }

    static void aBarOpensAStepFromThatBar() {
        WindowDriver ui(smallScenario());
        const auto open = [&](const QString& histogram) {
            ui.workspace.navigation.show(View::Overview);
            const std::pair<double, double> bar = clickLastBar(ui.find<Plot>(histogram));
            ui.settle();
            return bar;
        };
        const StepFocus& step = ui.workspace.step;
        std::pair<double, double> bar = open("Step time");
        QVERIFY(ui.find("timeline").isVisible());
        QVERIFY(step.trace()->duration.count() > bar.first && step.trace()->duration.count() < bar.second);
        bar = open("Stalls per step");
        QVERIFY(step.trace()->losses > bar.first && step.trace()->losses < bar.second);
        open("JCT");
        const std::vector<SampledJob>& jobs = ui.workspace.selectedJob()->sampledJobs;
        const Seconds longest = std::ranges::max(jobs, {}, &SampledJob::jct).jct;
        QVERIFY(std::ranges::any_of(jobs, [&](const SampledJob& job) {
            return job.run == step.trace()->id.run && job.jct > 0.98 * longest;
        }));
        QCOMPARE(step.opened(), std::optional(step.trace()->id));

        QTest::keyClick(&ui.slider("loss.rate"), Qt::Key_Right);
        QVERIFY(!step.isCurrent());
        ui.settle();
        QVERIFY(!step.opened() && step.trace()->id.run == 0 && !ui.find<TimelineChart>("timeline").isStale());
    }

    static void aStepOfAnotherRunGreysTheLoads() {
        WindowDriver ui(smallScenario());
        ui.workspace.navigation.show(View::Timeline);
        const auto colouredLinks = [&] {
            ui.settle();
            const Scene& scene = ui.window.fabricView().scene();
            return std::ranges::count_if(std::span(scene.shapes).first(scene.stillShapes),
                                         [](const Shape& shape) {
                                             return shape.axis.dy() != 0 && shape.thickness < 4 &&
                                                    shape.color != currentTheme().loadColor(0);
                                         });
        };
        QVERIFY(colouredLinks() > 0);
        ui.workspace.step.open({.run = 3}, "Opened");
        QCOMPARE(colouredLinks(), 0);
        QVERIFY(ui.text("fabricCaption").contains("run 3"));
    }

    static void aPickLastsThroughEdits() {
        WindowDriver ui(smallScenario());
        ui.workspace.navigation.show(View::Timeline);
        auto& picks = ui.find<QComboBox>("stepPick");
        emit picks.activated(picks.findText("Slowest step"));
        QTest::keyClick(&ui.slider("loss.rate"), Qt::Key_Right);
        ui.settle();
        QVERIFY(std::abs(ui.workspace.step.trace()->duration.count() /
                             ui.workspace.selectedJob()->stepTime.max() -
                         1) < 1e-6);
        QCOMPARE(picks.currentText(), "Slowest step");
    }

    static void anInferenceJobShowsItsRequests() {
        WindowDriver ui(smallScenario({"jobs.1.workload=inference"}));
        ui.workspace.navigation.show(View::Timeline);
        ui.settle();
        const auto& chart = ui.find<TimelineChart>("timeline");
        QCOMPARE(chart.ranksInView().size(), 32U);
        ui.workspace.selection.select("jobs", {1, 0});
        ui.settle();
        QVERIFY(chart.trace()->isServing && chart.trace()->gpus.front() == 32);
    }

    static void allTabsFitAndThePaneEnlarges() {
        WindowDriver ui(smallScenario());
        const auto* tabs = ui.window.findChild<QTabBar*>();
        QVERIFY(tabs->sizeHint().width() <= tabs->width());
        ui.workspace.navigation.showNamed("timeline");
        ui.settle();
        const int usual = ui.find("timeline").height();
        ui.find<QAbstractButton>("enlarge").click();
        QTest::keyClick(&ui.slider("fabric.gpus"), Qt::Key_Right);
        ui.settle();
        QVERIFY(ui.find("timeline").height() > usual + 200 && !ui.window.fabricView().isVisible());
        ui.find<QAbstractButton>("enlarge").click();
        QTRY_COMPARE(ui.find("timeline").height(), usual);
        QCOMPARE(ui.window.size(), QSize(1280, 720));
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::TimelineTest)
#include "timeline_test.moc"
