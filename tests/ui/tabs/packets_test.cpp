// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "core/base/format.h"
#include "core/scenario/editing.h"
#include "core/study/analysis/engine_gap.h"
#include "tests/support/scenarios.h"
#include "ui/state/packets/replay_text.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QComboBox>
#include <QProcess>
#include <QPushButton>
#include <QSignalSpy>
#include <QTabWidget>
#include <QTreeWidget>

namespace stallscope::ui {
namespace {

using test::defaultsWith;

/// Fifteen GPUs send to one, twice, through buffers that are far too small for that.
Scenario smallIncast(const std::vector<std::string>& assignments = {}) {
    const Scenario incast = defaultsWith(
        {"runs=2", "loss.rate=0", "fabric.gpus_per_node=1", "fabric.gpus=16", "fabric.nics_per_leaf=8",
         "fabric.buffer_bytes=2 MB", "transport.ecn_bytes=100 kB", "transport.timeout_us=100000",
         "jobs.0.steps=2", "jobs.0.compute_ms=10", "jobs.0.compute_jitter=0",
         "jobs.0.collectives.0.kind=incast", "jobs.0.collectives.0.bytes=1 MiB"});
    return withOverrides(incast, assignments);
}

class PacketsDriver : public WindowDriver {
public:
    using WindowDriver::WindowDriver;

    void showTab(const QString& name) const {
        auto* pages = window.findChild<QTabWidget*>();
        for (int page = 0; page < pages->count(); ++page) {
            if (pages->tabText(page) == name) {
                pages->setCurrentIndex(page);
            }
        }
    }
    void check() const {
        click("checkWithPackets");
        settle();
    }
    /// One that takes minutes, so that it is sure to be running when the test goes on.
    void startLongCheck() const {
        showTab("Packets");
        QTest::keyClick(&find("checkBudget"), Qt::Key_End);
        click("startOrCancel");
        waitFor([this] { return workspace.check.progress() > 0; });
    }
    void seek(std::size_t place) const {
        find<QSlider>("timeCursor").setValue(static_cast<int>(place));
        settle();
    }
    void clickOn(Target::Kind kind, std::uint32_t id) const {
        FabricView& view = window.fabricView();
        const auto target = std::ranges::find_if(
            view.scene().targets, [&](const Target& own) { return own.kind == kind && own.id == id; });
        if (target == view.scene().targets.end()) {
            throw std::runtime_error("that is not drawn");
        }
        QTest::mouseClick(&view, Qt::LeftButton, {}, target->outline.axis.pointAt(0.2).toPoint());
        settle();
    }

    const FinishedCheck& finished() const { return *workspace.check.finished(); }
    const PlotContent& chart(const QString& name) const { return find<Plot>(name).content(); }
    std::ptrdiff_t shapesIn(const QColor& color) const {
        return std::ranges::count(window.fabricView().scene().shapes, color, &Shape::color);
    }
};

double peakOfSeries(const PlotContent& chart, const QString& name) {
    const auto series =
        std::ranges::find_if(chart.series, [&](const Series& own) { return own.name.startsWith(name); });
    return series == chart.series.end() ? -1 : std::ranges::max(series->points, {}, &QPointF::y).y();
}

} // namespace

class PacketsTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void showsBothAnswersAndTheirDifference() {
        const PacketsDriver ui(smallIncast());
        ui.check();
        const BothResults own = simulateOnBothEngines(smallIncast()).value();
        const double flow = own.flow->jobs[0].meanStep.value;
        const double packet = own.packet->jobs[0].meanStep.value;
        const QTreeWidgetItem& row = *ui.find<QTreeWidget>("Both engines").topLevelItem(0);
        QCOMPARE(row.text(1).trimmed(), toQString(formatDuration(Seconds{flow})));
        QCOMPARE(row.text(2).trimmed(), toQString(formatDuration(Seconds{packet})));
        QCOMPARE(row.text(3).trimmed(), toQString(formatDifference(flow / packet - 1)));
        QCOMPARE(ui.text("engineVerdict"), toQString(engineVerdict(own, 0)));
        QCOMPARE(ui.text("scaleDown"), "Both engines simulate the whole scenario.");
        QVERIFY(ui.find("engineVerdict").isVisible() && !ui.find("sentence").isVisible());
        QCOMPARE(ui.window.size(), QSize(1280, 720));
    }

    static void estimatesOnlyWhileItsTabIsShown() {
        const PacketsDriver ui(defaultsWith({"runs=40"}));
        QTest::qWait(300);
        QVERIFY(ui.workspace.check.plan() == nullptr);
        ui.showTab("Packets");
        ui.settle();
        const ScaleDown brief = scaleDownForPackets(ui.scenario(), checkBudgets.front());
        QVERIFY(!brief.changes.empty() && ui.text("checkPlan").startsWith(toQString(brief.statement())));

        QTest::keyClick(&ui.find("checkBudget"), Qt::Key_End);
        ui.settle();
        QVERIFY(ui.workspace.check.plan()->cost > 10 * brief.cost);
        QVERIFY(!ui.workspace.check.finished());
    }

    static void isCancelledByHandAndByAnEdit() {
        const PacketsDriver ui(defaultsWith({"runs=40"}));
        ui.startLongCheck();
        QVERIFY(ui.find("checkProgress").isVisible());
        QCOMPARE(ui.find<QPushButton>("startOrCancel").text(), "Cancel");
        ui.click("startOrCancel");
        QVERIFY(!ui.workspace.check.isRunning() && !ui.find("checkProgress").isVisible());
        QCOMPARE(ui.text("checkHistory"), "The check was cancelled.");

        ui.startLongCheck();
        QTest::keyClick(&ui.slider("loss.rate"), Qt::Key_Left);
        QVERIFY(!ui.workspace.check.isRunning());
        ui.settle();
        QVERIFY(!ui.workspace.check.finished());
    }

    static void closingStopsARunningCheck() {
        std::optional<PacketsDriver> ui(defaultsWith({"runs=40"}));
        ui->startLongCheck();
        QVERIFY(ui->workspace.check.plan()->cost > Seconds{200});
        QElapsedTimer closing;
        closing.start();
        QVERIFY(ui->window.close());
        ui.reset();
        QCoreApplication::processEvents();
        QVERIFY(closing.elapsed() < 20000);
    }

    static void anEditMakesItStaleAndUndoBringsItBack() {
        PacketsDriver ui(smallIncast());
        ui.check();
        QVERIFY(ui.text("fabricCaption").startsWith("Packets at"));
        QTest::keyClick(&ui.slider("fabric.gpus"), Qt::Key_Right);
        QVERIFY(!ui.find("engineVerdict").isVisible() && !ui.find("timeCursor").isVisible());
        ui.settle();
        QVERIFY(ui.text("checkHistory").contains("stale"));
        QVERIFY(ui.text("fabricCaption").contains("bisection"));
        QCOMPARE(ui.find("legend").accessibleName(), "Legend of offered load");

        ui.workspace.document.undoStack().undo();
        ui.settle();
        QVERIFY(ui.find("engineVerdict").isVisible());
        QCOMPARE(ui.find("legend").accessibleName(), "Legend of queue depth");
    }

    static void theCursorMovesTheFabricAndTheCharts() {
        const PacketsDriver ui(smallIncast());
        ui.check();
        const Recording& recording = ui.finished().recording();
        const std::vector<Burst>& bursts = ui.finished().summary.bursts;
        QCOMPARE(bursts.size(), 2U);
        QVERIFY(ui.text("fabricCaption").contains("paused"));
        const auto pauseBarsAtFirst = ui.shapesIn(currentTheme().text);
        const QImage telling = ui.window.fabricView().picture();

        ui.seek(0);
        QVERIFY(!ui.text("fabricCaption").contains("paused"));
        QVERIFY(ui.shapesIn(currentTheme().text) < pauseBarsAtFirst);
        QVERIFY(ui.window.fabricView().picture() != telling);

        // One step of the slider crosses the 10 ms of compute.
        ui.seek(bursts[0].last);
        const double firstEnd = ui.chart("Queue depth").x.high;
        QTest::keyClick(&ui.find("timeCursor"), Qt::Key_Right);
        const Frame& frame = recording.frames[bursts[1].first];
        QCOMPARE(ui.text("replayTime"), formatFrameTime(recording, frame));
        QVERIFY(ui.chart("Queue depth").x.low > firstEnd + 0.005);
        QCOMPARE(ui.find<Plot>("Sending rate").timeCursor().value(),
                 (recording.startOf(frame) + recording.frameLength / 2).count());
    }

    static void lateSendersStayInTheBurstOfTheirStep() {
        const PacketsDriver ui(smallIncast({"jobs.0.compute_jitter=0.02"}));
        ui.check();
        QCOMPARE(ui.finished().summary.bursts.size(), 2U);
        QVERIFY(peakOfSeries(ui.chart("Sending rate"), "flow") > 0);
    }

    static void playsToTheEndAndRestsWhenPausedOrHidden() {
        const PacketsDriver ui(smallIncast());
        ui.check();
        const Replay& replay = ui.workspace.replay;
        ui.seek(replay.frameCount() - 4);
        ui.click("play");
        QCOMPARE(ui.find<QPushButton>("play").text(), "Pause");
        PacketsDriver::waitFor([&] { return !replay.isPlaying(); });
        QCOMPARE(replay.cursor(), replay.frameCount() - 1);

        ui.click("play");
        QVERIFY(replay.isPlaying() && replay.cursor() == 0);
        ui.showTab("Overview");
        QVERIFY(!replay.isPlaying() && ui.find("sentence").isVisible());
        ui.showTab("Packets");
        ui.settle();
        QTest::qWait(300);
        const QSignalSpy frames(&ui.window.fabricView(), &FabricView::frameDrawn);
        QTest::qWait(300);
        QCOMPARE(frames.count(), 0);
    }

    static void theChartsFollowTheSelection() {
        const PacketsDriver ui(smallIncast());
        ui.check();
        const Fabric& fabric = ui.finished().fabric();
        const Replay& replay = ui.workspace.replay;
        const double lineRate = ui.scenario().fabric.portRate().gbps;

        const LinkId sender = fabric.linksAt(3).front();
        ui.clickOn(Target::Kind::Link, sender);
        QCOMPARE(replay.port(), portOf(sender, Direction::Up));
        QVERIFY(ui.find<QComboBox>("Port").currentText().startsWith("gpu3 → leaf0"));
        QVERIFY(ui.find<QComboBox>("Flow").currentText().startsWith("gpu3 → gpu0"));
        QVERIFY(peakOfSeries(ui.chart("Pauses or drops"), "port") > 0.5);
        QVERIFY(peakOfSeries(ui.chart("Queue depth"), "XOFF") > 0);
        QCOMPARE(peakOfSeries(ui.chart("Queue depth"), "Kmin"), ui.finished().recording().markFrom.value());
        QVERIFY(std::abs(peakOfSeries(ui.chart("Sending rate"), "allowed") / lineRate - 1) < 1e-3);

        const PlotContent before = ui.chart("Sending rate");
        ui.clickOn(Target::Kind::Vertex, 12);
        const RecordedFlow& flow = ui.finished().recording().flows[replay.flow().value()];
        QVERIFY(flow.from == 12 && crosses(flow, replay.port()));
        QVERIFY(ui.chart("Sending rate") != before);

        QTest::keyClick(&ui.find("Port"), Qt::Key_End);
        QCOMPARE(replay.port(), ui.finished().summary.ports.back().id);
        QVERIFY(peakOfSeries(ui.chart("Queue depth"), "queued") < ui.finished().summary.deepestQueue / 10);
    }

    static void dropsShowWithoutPfc() {
        const PacketsDriver ui(smallIncast({"transport.pfc=false"}));
        ui.check();
        QVERIFY(ui.find<QComboBox>("Port").currentText().startsWith("leaf0 → gpu0"));
        QVERIFY(peakOfSeries(ui.chart("Pauses or drops"), "drops") > 0);
        QVERIFY(peakOfSeries(ui.chart("Queue depth"), "drop limit") > 0);
        QVERIFY(ui.shapesIn(currentTheme().error) > 0);
        ui.seek(0);
        QCOMPARE(ui.shapesIn(currentTheme().error), 0);
    }

    static void saysWhenThereIsNothingToReplayOrToCheck() {
        PacketsDriver ui(defaultsWith({"runs=2", "fabric.gpus=8", "jobs.0.steps=2"}));
        ui.check();
        QVERIFY(ui.find("nothingToReplay").isVisible() && ui.find("engineVerdict").isVisible());

        ui.workspace.document.edit(smallIncast({"faults.0.kind=switch-down", "faults.0.at=leaf0"}), "Cut");
        ui.check();
        QVERIFY(!ui.workspace.check.error().isEmpty());
        QCOMPARE(ui.text("checkPlan"), "This scenario cannot be checked. " + ui.workspace.check.error());
    }

    void theProgramWaitsForTheCheckBeforeItsScreenshot() const {
        Document(smallIncast()).saveAs(folder_.filePath("incast.json"));
        const auto pictureWith = [&](const QStringList& options) {
            const QString file = folder_.filePath(QString("window%1.png").arg(options.size()));
            QProcess::execute(WINDOW_PROGRAM,
                              options + QStringList{folder_.filePath("incast.json"), "--screenshot", file});
            return QImage(file);
        };
        // Only a replay's legend has the cross of a drop.
        const auto hasCross = [](const QImage& image) {
            const auto* pixels = reinterpret_cast<const QRgb*>(image.constBits());
            return std::count(pixels, pixels + image.sizeInBytes() / 4, currentTheme().error.rgb()) > 0;
        };
        QVERIFY(hasCross(pictureWith({"--check-with-packets"})));
        const QImage plain = pictureWith({});
        QVERIFY(!plain.isNull() && !hasCross(plain));
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::PacketsTest)
#include "packets_test.moc"
