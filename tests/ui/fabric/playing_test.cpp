// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "core/trace/step_trace.h"
#include "tests/support/program_run.h"
#include "ui/tabs/timeline/timeline_chart.h"
#include "ui/widgets/state_colors.h"

#include <QComboBox>
#include <QSignalSpy>
#include <set>

namespace stallscope::ui {
namespace {

/// A ring whose typical step loses nothing.
Scenario rareLoss() {
    return quickScenario({"fabric.gpus=16", "fabric.gpus_per_node=1", "loss.rate=1e-9",
                          "transport.timeout_us=1e6", "jobs.0.collectives.0.algorithm=ring",
                          "jobs.0.collectives.0.bytes=1MiB"});
}

} // namespace

class PlayingTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void theStillPictureTellsNoLossFromSomeAndFromMuch() {
        std::vector<std::ptrdiff_t> red;
        for (const char* rate : {"loss.rate=0", "loss.rate=1e-5", "loss.rate=0.01"}) {
            const WindowDriver ui(quickScenario({rate}));
            red.push_back(ui.shapesIn(currentTheme().loss));
        }
        QVERIFY2(red[0] == 0 && red[1] > 0 && red[2] > 5 * red[1],
                 qPrintable(QString("%1, %2").arg(red[1]).arg(red[2])));
    }

    static void everyGpuIsPaintedAsTheTraceHasIt_data() {
        QTest::addColumn<QString>("settings");
        for (const char* settings : {"seed=1", "jobs.0.collectives.0.algorithm=ring",
                                     "jobs.0.collectives.0.kind=all-to-all", "jobs.0.workload=inference"}) {
            QTest::newRow(settings) << settings;
        }
    }

    static void everyGpuIsPaintedAsTheTraceHasIt() {
        QFETCH(QString, settings);
        WindowDriver ui(quickScenario(
            {"fabric.gpus=32", "transport.timeout_us=20000", "loss.rate=1e-4", settings.toStdString()}));
        const std::shared_ptr<const StepTrace> trace = ui.workspace.step.trace();
        auto& scrubber = ui.find<QAbstractSlider>("playhead");
        std::set<RankState> seen;
        int wrong = 0;
        int checked = 0;
        for (int stop = 0; stop < 30; ++stop) {
            scrubber.setValue(scrubber.maximum() * stop / 30);
            if (ui.workspace.playhead.time() >= trace->duration) {
                break;
            }
            const QImage picture = ui.window.fabricView().picture();
            std::vector<RankState> states(32);
            std::vector<Rank> culprits(32);
            findStates(*trace, ui.workspace.playhead.time(), states, culprits);
            for (Rank rank = 0; rank < 32; ++rank, ++checked) {
                // Under its number.
                const QPoint place =
                    ui.placeOf(Target::Kind::Vertex, trace->gpus[rank]).toPoint() + QPoint(0, 8);
                wrong += picture.pixelColor(place) == colorOf(states[rank]) ? 0 : 1;
                seen.insert(states[rank]);
            }
        }
        QVERIFY(checked > 600);
        QCOMPARE(wrong, 0);
        QVERIFY(seen.contains(RankState::Computing) && seen.contains(RankState::WaitingForLoss));
    }

    static void nextLossSaysWhereThePacketWasLostWhoWaitsAndWhatItCosts() {
        WindowDriver ui(rareLoss());
        QVERIFY(ui.workspace.playhead.losses().empty());
        ui.click("nextLoss");
        ui.settle();
        const LossMark& loss = ui.workspace.step.trace()->lossMarks.at(0);
        const QString sender = QString("gpu%1").arg(loss.sender);
        QVERIFY(ui.isTagged(QString("Lost here: %1 → gpu%2").arg(sender).arg(loss.receiver)));
        const QString moment = ui.find("moment").accessibleDescription();
        QVERIFY2(moment.contains("15 waiting for " + sender) && moment.contains("1 loss adds 1 s"),
                 qPrintable(moment));

        ui.workspace.playhead.seek({});
        ui.click("nextLoss");
        QVERIFY(std::abs((ui.workspace.playhead.time() - loss.time) / loss.delay) < 1e-3);
        ui.click("show ranks");
        ui.settle();
        QVERIFY(ui.isTagged("ring") && ui.isTagged("Lost here"));
    }

    static void onePlayheadMovesTheFabricAndTheTimelineAndRestsWhenPaused() {
        WindowDriver ui(quickScenario({"fabric.gpus=64"}));
        ui.workspace.navigation.show(View::Timeline);
        ui.settle();
        const Playhead& playhead = ui.workspace.playhead;
        FabricView& view = ui.window.fabricView();
        const QImage still = view.picture();
        const QSignalSpy frames(&view, &FabricView::frameDrawn);
        ui.click("play");
        WindowDriver::waitFor([&] { return frames.count() > 10; });
        ui.click("play");
        QVERIFY(view.picture() != still);
        QCOMPARE(ui.find<TimelineChart>("timeline").playhead(), std::optional(playhead.time()));

        QTest::qWait(300);
        const auto atRest = std::pair(frames.count(), playhead.position());
        QTest::qWait(300);
        QVERIFY(std::pair(frames.count(), playhead.position()) == atRest);
        QVERIFY(std::ranges::none_of(ui.window.findChildren<QTimer*>(), &QTimer::isActive) &&
                !playhead.isMoving());
        ui.find<QComboBox>("playSpeed").setCurrentText("4×");
        QCOMPARE(playhead.speed(), 4);
    }

    static void aDragStopsTheAnimationUntilItEnds() {
        WindowDriver ui(quickScenario({"fabric.gpus=64"}));
        const Playhead& playhead = ui.workspace.playhead;
        ui.click("play");
        QSlider& slider = ui.slider("loss.rate");
        WindowDriver::grab(slider);
        WindowDriver::dragTo(slider, slider.value() - 1);
        QVERIFY(playhead.isPlaying() && !playhead.isMoving());
        WindowDriver::release(slider);
        WindowDriver::waitFor([&] { return playhead.isMoving(); });
        QVERIFY(ui.workspace.step.scenario() == ui.scenario());
        ui.click("play");
    }

    static void aLargeFabricShowsTheShareThatWaits() {
        const WindowDriver ui(quickScenario({"fabric.gpus=16384", "runs=2"}));
        const double waiting = ui.workspace.playhead.frame()->census.of(RankState::WaitingForLoss) / 16384;
        const QImage picture = ui.window.fabricView().picture();
        const double orange = pixelsOf(picture, colorOf(RankState::WaitingForLoss));
        const double others = pixelsOf(picture, colorOf(RankState::Communicating)) +
                              pixelsOf(picture, colorOf(RankState::Computing));
        QVERIFY2(waiting > 0.2 && std::abs(orange / (orange + others) - waiting) < 0.1,
                 QByteArray::number(orange / (orange + others)) + " " + QByteArray::number(waiting));
    }

    void theProgramSavesTheFabricAloneAtAShareOfTheStep() const {
        const auto pictureAt = [&](const QString& share) {
            const QString file = folder_.filePath(share + ".png");
            const test::ProgramRun run(WINDOW_PROGRAM,
                                       {"--set", "runs=10", "--set", "loss.rate=0", "--size", "1280x720",
                                        "--only", "fabric", "--playhead", share, "--screenshot", file});
            return run.status == 0 ? QImage(file) : QImage();
        };
        const QImage early = pictureAt("0.1");
        const QImage late = pictureAt("0.95");
        QVERIFY(early.width() > 600 && early.width() < 1100 && early.height() < 500);
        QVERIFY(pixelsOf(early, currentTheme().compute) > 10 * pixelsOf(late, currentTheme().compute));
        QVERIFY(pixelsOf(late, currentTheme().communication) > 1000);
        QVERIFY(pictureAt("1.5").isNull());
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::PlayingTest)
#include "playing_test.moc"
