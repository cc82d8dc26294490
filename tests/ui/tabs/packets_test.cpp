// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "core/animation/packet_animation.h"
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
    void seek(std::size_t place) {
        workspace.playhead.seek(positionOfFrame(finished().recording(), place));
        settle();
    }
    void clickOn(Target::Kind kind, std::uint32_t id) const {
        QTest::mouseClick(&window.fabricView(), Qt::LeftButton, {}, placeOf(kind, id).toPoint());
        settle();
    }

    const FinishedCheck& finished() const { return *workspace.check.finished(); }
    const PlotContent& chart(const QString& name) const { return find<Plot>(name).content(); }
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
        QVERIFY(ui.find("engineVerdict").isVisible() && !ui.find("jobLine").isVisible());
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

    static void claimsNoAgreementWithoutTheBottleneck() {
        // One step in ten thousand starts a minute late, and the budget allows far fewer.
        const PacketsDriver ui(
            defaultsWith({"runs=40; fabric.gpus=16; jobs.0.collectives.0.bytes=4 GiB; "
                          "faults.0.kind=late-process; faults.0.chance=1e-4; faults.0.pause_ms=60000"}));
        ui.showTab("Packets");
        ui.settle();
        QVERIFY(ui.text("checkPlan").startsWith("With this budget nothing can be checked"));
        ui.click("startOrCancel");
        ui.settle();
        QVERIFY(ui.text("engineVerdict").startsWith("Nothing was checked"));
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
        QVERIFY(ui.workspace.playhead.playsPackets());
        QTest::keyClick(&ui.slider("fabric.gpus"), Qt::Key_Right);
        QVERIFY(!ui.find("engineVerdict").isVisible() && !ui.workspace.playhead.playsPackets());
        ui.settle();
        QVERIFY(ui.text("checkHistory").contains("out of date"));
        QVERIFY(ui.text("fabricCaption").contains("bisection"));
        QCOMPARE(ui.find("legend").accessibleName(), "Legend of offered load");

        ui.workspace.document.undoStack().undo();
        ui.settle();
        QVERIFY(ui.find("engineVerdict").isVisible());
        QCOMPARE(ui.find("legend").accessibleName(), "Legend of queue depth");
    }

    static void theCursorMovesTheFabricAndTheCharts() {
        PacketsDriver ui(smallIncast());
        ui.check();
        const Recording& recording = ui.finished().recording();
        const std::vector<Burst>& bursts = ui.finished().summary.bursts;
        QCOMPARE(bursts.size(), 2U);
        QVERIFY(ui.find("moment").accessibleDescription().contains("paused"));
        const auto pauseBarsAtFirst = ui.shapesIn(currentTheme().text);
        const QImage telling = ui.window.fabricView().picture();

        ui.seek(0);
        QVERIFY(!ui.find("moment").accessibleDescription().contains("paused"));
        QVERIFY(ui.shapesIn(currentTheme().text) < pauseBarsAtFirst);
        QVERIFY(ui.window.fabricView().picture() != telling);

        // The next frame is beyond the 10 ms of compute.
        ui.seek(bursts[0].last);
        const double firstEnd = ui.chart("Queue depth").x.high;
        ui.seek(bursts[0].last + 1);
        const Frame& frame = recording.frames[bursts[1].first];
        QCOMPARE(ui.text("playheadTime"), formatFrameTime(recording, frame));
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

    static void playsWithMovingTrafficAndQueuesAtThePorts() {
        PacketsDriver ui(smallIncast());
        ui.check();
        const Playhead& playhead = ui.workspace.playhead;
        const Replay& replay = ui.workspace.replay;
        const auto deepest = std::ranges::max(playhead.frame()->queues, {}, &PortQueue::bytes);
        QVERIFY(!playhead.frame()->traffic.empty() && ui.isTagged("queued for"));
        QVERIFY(deepest.bytes > 100e3 && deepest.bytes <= 2e6);

        ui.seek(replay.frameCount() - 4);
        ui.click("play");
        PacketsDriver::waitFor([&] { return replay.cursor() < replay.frameCount() / 2; });
        ui.showTab("Overview");
        QVERIFY(playhead.isPlaying() && !playhead.playsPackets() && ui.find("jobLine").isVisible());
        ui.click("play");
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
        QCOMPARE(peakOfSeries(ui.chart("Queue depth"), "Kmin"), ui.finished().recording().ecn.at(0).markFrom);
        QVERIFY(std::abs(peakOfSeries(ui.chart("Sending rate"), "DCQCN allows") / lineRate - 1) < 1e-3);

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
        PacketsDriver ui(smallIncast({"transport.pfc=false"}));
        ui.check();
        QVERIFY(ui.find<QComboBox>("Port").currentText().startsWith("leaf0 → gpu0"));
        QVERIFY(peakOfSeries(ui.chart("Pauses or drops"), "drops") > 0);
        QVERIFY(peakOfSeries(ui.chart("Queue depth"), "drop limit") > 0);
        QVERIFY(ui.shapesIn(currentTheme().loss) > 0);
        ui.seek(0);
        QCOMPARE(ui.shapesIn(currentTheme().loss), 0);
    }

    static void saysWhenThereIsNothingToReplayOrToCheck() {
        PacketsDriver ui(defaultsWith({"runs=2", "fabric.gpus=8", "jobs.0.steps=2"}));
        ui.check();
        QVERIFY(ui.find("nothingToReplay").isVisible() && ui.find("engineVerdict").isVisible());

        ui.workspace.document.edit(smallIncast({"faults.0.kind=switch-down", "faults.0.at=leaf0"}), "Cut");
        ui.check();
        QVERIFY(!ui.workspace.check.error().isEmpty());
        QCOMPARE(ui.text("checkPlan"), "Nothing was checked. " + ui.workspace.check.error());
    }

    void theProgramWaitsForTheCheckBeforeItsScreenshot() const {
        Document(smallIncast()).saveAs(folder_.filePath("incast.json"));
        const auto pictureWith = [&](const QStringList& options) {
            const QString file = folder_.filePath(QString("window%1.png").arg(options.size()));
            QProcess::execute(WINDOW_PROGRAM,
                              options + QStringList{folder_.filePath("incast.json"), "--screenshot", file});
            return QImage(file);
        };
        const auto hasCross = [](const QImage& image) { return pixelsOf(image, currentTheme().loss) > 0; };
        // The scenario loses nothing, so only a replay's legend has the cross of a drop.
        QVERIFY(hasCross(pictureWith({"--check-with-packets"})));
        const QImage plain = pictureWith({});
        QVERIFY(!plain.isNull() && !hasCross(plain));
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::PacketsTest)
#include "packets_test.moc"
