#include "core/scenario/editing.h"
#include "tests/support/checks.h"
#include "ui/controls/slider_stops.h"
#include "ui/fabric/scene/projection.h"
#include "ui/fabric/scene/scene_builder.h"
#include "ui/plot/histogram.h"
#include "ui/plot/plot_labels.h"
#include "ui/theme/theme.h"

#include <QTest>

#include <algorithm>
#include <cmath>

namespace stallscope::ui {
namespace {

constexpr QSizeF viewSize(1200, 400);
constexpr std::size_t budget = 256;

/// Every link is busy, and the last one is offered three times its rate.
FabricModel modelWithOneHotLink(Fabric graph) {
    const auto fabric = std::make_shared<Fabric>(std::move(graph));
    const auto loads = std::make_shared<LinkLoads>();
    loads->ports.assign(2 * fabric->links().size(), {1, 0.5F, 1});
    loads->ports.back().offered = 3;
    return FabricModel(
        {.fabric = fabric, .loads = loads, .faults = std::make_shared<std::vector<PlacedFault>>()});
}

std::uint32_t countIn(const Scene& scene, Target::Kind kind) {
    std::uint32_t total = 0;
    for (const Target& target : scene.targets) {
        total += target.kind == kind ? target.count : 0;
    }
    return total;
}

} // namespace

class DrawingTest : public QObject {
    Q_OBJECT

private slots:
    static void initTestCase() { applyTheme(ThemeKind::Light); }

    static void everyFabricIsDrawnWholeWithinBudget_data() {
        QTest::addColumn<int>("topology");
        QTest::addColumn<int>("gpus");
        const auto topologies =
            static_cast<int>(findSetting("fabric.topology").parameter->offeredChoices().size());
        for (int topology = 0; topology < topologies; ++topology) {
            for (const int gpus : {1, 8, 100, 256, 1000, 4096, maxGpus}) {
                QTest::addRow("topology %d, %d GPUs", topology, gpus) << topology << gpus;
            }
        }
    }

    static void everyFabricIsDrawnWholeWithinBudget() {
        QFETCH(int, topology);
        QFETCH(int, gpus);
        const FabricModel model =
            modelWithOneHotLink(buildClos({.topology = static_cast<Topology>(topology), .gpus = gpus}));
        for (const Row& row : model.layout.rows) {
            QVERIFY(std::ranges::adjacent_find(row.positions, std::greater_equal{}) == row.positions.end());
        }
        const Scene scene = buildScene(model, {viewSize, {}, budget});
        QCOMPARE(countIn(scene, Target::Kind::Vertex), model.fabric->vertices().size());
        // Each cable is in one line. The hot one is drawn once more where lines are bundles.
        const auto cables = static_cast<LinkId>(model.fabric->links().size());
        QVERIFY(countIn(scene, Target::Kind::Link) - cables <= 1);

        std::size_t longLines = 0;
        bool hotOnItsOwn = false;
        for (const Target& target : scene.targets) {
            QVERIFY(QRectF({}, viewSize).contains(target.outline.axis.p1()));
            QVERIFY(QRectF({}, viewSize).contains(target.outline.axis.p2()));
            if (target.kind == Target::Kind::Link) {
                const bool holdsHotLink = target.id == cables - 1;
                QCOMPARE(target.outline.color, currentTheme().loadColor(holdsHotLink ? 3 : 1));
                hotOnItsOwn = hotOnItsOwn || (holdsHotLink && target.count == 1);
                longLines += std::abs(target.outline.axis.dx()) > viewSize.width() / 6 ? 1 : 0;
            }
        }
        QVERIFY(hotOnItsOwn);
        QVERIFY(longLines <= budget + 1);
    }

    static void zoomOpensGroupsDownToSingleGpus() {
        const FabricModel model =
            modelWithOneHotLink(buildClos({.topology = Topology::FatTree, .gpus = 4096}));
        const QRectF area = fabricArea(viewSize);
        Camera camera;
        QVERIFY(Projection(model, camera, area, budget).row(Tier::Gpu).largestGroup() > 8);
        camera.zoomBy(1e9, 0.3, Projection::maxZoom(model.layout, area.width()));
        const Projection close(model, camera, area, budget);
        QVERIFY(!close.row(Tier::Gpu).groups.empty());
        QCOMPARE(close.row(Tier::Gpu).largestGroup(), 1);
    }

    static void laysOutAnIrregularGraph() {
        // gpu0 has two leaves, gpu1 one and gpu2 none. No vertex is in a pod.
        const std::vector<Vertex> vertices{{Tier::Gpu, 0},  {Tier::Gpu, 1},  {Tier::Gpu, 2},
                                           {Tier::Leaf, 0}, {Tier::Leaf, 1}, {Tier::Core, 0}};
        const DataRate rate{400};
        const FabricModel model = modelWithOneHotLink(
            {vertices, {{0, 3, 0, rate}, {0, 4, 0, rate}, {1, 4, 0, rate}, {4, 5, 0, rate}}});
        const Scene scene = buildScene(model, {viewSize, {}, budget});
        QCOMPARE(countIn(scene, Target::Kind::Link), 4);
        QCOMPARE(countIn(scene, Target::Kind::Vertex), 6);
        for (const Target& target : scene.targets) {
            if (target.kind == Target::Kind::Vertex) {
                QCOMPARE(scene.targetAt(target.outline.axis.center()), &target);
            }
        }
    }

    static void loadScaleReadsWithoutColour() {
        for (const ThemeKind kind : {ThemeKind::Dark, ThemeKind::Light}) {
            applyTheme(kind);
            const Theme& theme = currentTheme();
            int contrastBefore = 0;
            for (const double load : {0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0}) {
                const int contrast = std::abs(qGray(theme.loadColor(load).rgb()) - qGray(theme.canvas.rgb()));
                QVERIFY(contrast > contrastBefore);
                contrastBefore = contrast;
            }
        }
    }

    static void everySliderStopIsAllowedAndFoundAgain() {
        for (const Parameter& parameter : parameters()) {
            const std::vector<Value> stops = sliderStops(parameter);
            for (std::size_t stop = 0; stop < stops.size(); ++stop) {
                const Setting setting{&parameter};
                const Value stored = setting.valueIn(withSetting({.faults = {{}}}, setting, stops[stop]));
                QCOMPARE(nearestStop(stops, stored, parameter.scale), stop);
            }
        }
        // Zero, three stops in each of the 14 decades from 1e-15, and 10%.
        const std::vector<Value> loss = sliderStops(*findSetting("loss.rate").parameter);
        QCOMPARE(loss.size(), 1 + 3 * 14 + 1);
        QVERIFY(loss[0] == Value{0.0} && loss[2] == Value{2e-15} && loss[37] == Value{0.001});
    }

    static void histogramShowsARareTailAndHoldsItsAxes() {
        const Distribution rare({{0.001, 1}, {4.3, 1e-7}});
        const PlotContent first = plotHistogram(rare, {});
        const QList<QPointF>& bars = first.series.at(0).points;
        QCOMPARE(bars.size(), 8);
        QVERIFY(std::abs(bars[5].y() + 7) < 1e-3 && first.y.low < -7);

        const Distribution shorter({{0.001, 1}, {3, 1e-7}});
        QVERIFY(plotHistogram(shorter, {.held = &first}).x.ticks == first.x.ticks);
        QVERIFY(plotHistogram(Distribution({{0.001, 1}, {1.5, 1e-7}}), {}).x.high < 2.5);

        const Axis ofGhost = plotHistogram(Distribution({{0.0, 1.0}}), {.ideal = 0, .ghost = &rare}).x;
        QVERIFY(ofGhost.low <= 0 && ofGhost.high >= rare.max() && ofGhost.ticks.size() >= 2);
    }

    static void aHistogramStartsAtTheIdealAndEnlargesWhatIsNarrow() {
        const Distribution slow({{5.00, 1}, {5.01, 2}, {5.02, 1}});
        const PlotContent far = plotHistogram(slow, {.ideal = 1});
        QVERIFY(far.x.low <= 1 && far.inset && far.inset->low >= 4.99 && far.inset->high <= 5.03);
        QVERIFY(!plotHistogram(Distribution({{1, 1}, {2, 2}, {3, 1}}), {.ideal = 1}).inset);
    }

    static void ticksAreRoundAndLabelsKeepApart() {
        const Axis axis = linearAxis(0.047, 0.142, Quantity::Time, "step", 5);
        QCOMPARE(axis.title, "step (ms)");
        QStringList labels;
        for (const Tick& tick : axis.ticks) {
            labels << tick.label;
        }
        QCOMPARE(labels.join(' '), "60 80 100 120 140");
        QVERIFY(spreadLabels({95, 96, 97}, {30, 30, 30}, 0, 100) == std::vector<double>({10, 40, 70}));
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::DrawingTest)
#include "drawing_test.moc"
