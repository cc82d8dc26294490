// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "core/base/format.h"
#include "tests/support/program_run.h"
#include "ui/state/qt_text.h"
#include "ui/tabs/slow_event/lanes.h"
#include "ui/window/headline/step_bar.h"

#include <QHeaderView>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QRegularExpression>
#include <QTreeWidget>

namespace stallscope::ui {

class WindowTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void slowWorkShowsItsTimeLeft() {
        WindowDriver ui(quickScenario());
        ui.settle();
        BackgroundWork work;
        ui.workspace.board.add("Waiting", work);
        work.start([&](const std::stop_token& stop) {
            for (int done = 1; !stop.stop_requested(); ++done) {
                std::this_thread::sleep_for(std::chrono::milliseconds(50));
                work.postProgress(stop, done / 1e4);
            }
            return [] {};
        });
        QTRY_VERIFY_WITH_TIMEOUT(ui.text("status").contains(QRegularExpression("^Waiting, about .* left · ")),
                                 30000);
        work.cancel();
        QTRY_VERIFY(!ui.text("status").contains("Waiting"));
    }

    static void slidersChangeFabricAndCharts() {
        WindowDriver ui(quickScenario());
        const auto nudge = [&](const QString& key) {
            QTest::keyClick(&ui.slider(key), Qt::Key_Right);
            ui.settle();
        };
        FabricView& fabric = ui.window.fabricView();
        const QImage opening = fabric.picture();
        QCOMPARE(fabric.picture(), opening);

        nudge("fabric.gpus");
        QCOMPARE(ui.scenario().fabric.gpus, 384);
        const QImage larger = fabric.picture();
        QVERIFY(larger != opening);

        nudge("fabric.topology");
        QCOMPARE(ui.scenario().fabric.topology, Topology::FatTree);
        QVERIFY(fabric.picture() != larger);

        // Twice the loss rate is twice the losses.
        const auto medianStalls = [&] { return ui.find<Plot>("Stalls per step").content().markers.at(0).x; };
        const double before = medianStalls();
        nudge("loss.rate");
        QCOMPARE(ui.scenario().loss.rate.value, 0.002);
        QVERIFY(std::abs(medianStalls() / before - 2) < 0.15);
        QCOMPARE(ui.find<Plot>("Stall probability").content().series.back().points.at(0).x(),
                 std::log10(0.002));
    }

    static void staleFiguresAreNeverShownAsCurrent() {
        WindowDriver ui(quickScenario());
        int staleFrames = 0;
        int wrongFrames = 0;
        const QObject watcher;
        connect(&ui.workspace.runner, &StudyRunner::changed, &watcher, [&] {
            // The headline names the size of the job that its figures are for.
            const QString size = toQString(formatCount(ui.scenario().fabric.gpus, "H100 GPU"));
            const bool stale = !ui.text("jobLine").startsWith(size);
            const bool anyBright = ui.find("P(stall)").isEnabled() || ui.find("jobLine").isEnabled() ||
                                   !ui.find<Plot>("JCT").content().stale ||
                                   pixelsOf(ui.window.fabricView().picture(), currentTheme().switchBody) > 0;
            staleFrames += stale ? 1 : 0;
            wrongFrames += stale && anyBright ? 1 : 0;
        });
        // Each move comes before the answer to the last has been taken in, so every answer is out of date.
        QSlider& slider = ui.slider("fabric.gpus");
        WindowDriver::grab(slider);
        for (int move = 0; move < 6; ++move) {
            WindowDriver::dragTo(slider, slider.value() + 1);
            emit ui.workspace.runner.changed();
        }
        WindowDriver::release(slider);
        ui.settle();
        QVERIFY(staleFrames >= 6);
        QCOMPARE(wrongFrames, 0);
        QVERIFY(ui.workspace.runner.result()->scenario == ui.scenario());
        QVERIFY(ui.find("P(stall)").isEnabled());
        QVERIFY(pixelsOf(ui.window.fabricView().picture(), currentTheme().switchBody) > 0);
    }

    static void resultsFollowADragThatNeverRests() {
        WindowDriver ui(quickScenario({"fabric.gpus=4096"}));
        QSlider& slider = ui.slider("loss.rate");
        WindowDriver::grab(slider);
        int moves = 0;
        WindowDriver::waitFor([&] {
            WindowDriver::dragTo(slider, 1 + moves++ % 20);
            return ui.workspace.runner.result()->scenario.loss.rate.value < 0.001;
        });
        QVERIFY(ui.workspace.document.isDragging());
        WindowDriver::release(slider);
    }

    void windowAndCommandLineAgree() {
        WindowDriver ui(quickScenario());
        WindowDriver::type(ui.field("fabric.gpus"), "100");
        WindowDriver::type(ui.field("loss.rate"), "1 in 100000");
        ui.settle();
        ui.workspace.document.saveAs(folder_.filePath("agree.json"));
        const test::ProgramRun cli(CLI_PROGRAM, {"run", folder_.filePath("agree.json"), "--json"});
        const QJsonValue job = QJsonDocument::fromJson(cli.output)["jobs"][0];
        const auto step = [&](const char* key) { return Seconds{job["step_us"][key].toDouble() / 1e6}; };
        QCOMPARE(ui.text("P(stall)").section(" · ", 0, 0),
                 toQString(formatProbability({job["stall_probability"]["formula"].toDouble()})));
        QCOMPARE(ui.text("Step p50 · p99"),
                 toQString(formatDuration(step("p50")) + " · " + formatDuration(step("p99"))));
        QCOMPARE(ui.find<Plot>("JCT").content().markers.back().x, job["jct_s"]["p99"].toDouble());
        QCOMPARE(ui.find<Plot>("Stall probability").content().series.back().points.at(0).y(),
                 job["stall_probability"]["simulated"].toDouble());
    }

    static void saysInPlaceWhyAScenarioCannotRun() {
        WindowDriver ui(quickScenario());
        Scenario impossible = ui.scenario();
        impossible.jobs[0].gpus = 257;
        ui.workspace.document.reset(impossible);
        ui.settle();
        QVERIFY(ui.text("sentence").contains("jobs.0.gpus"));
        QVERIFY(!ui.find("P(stall)").isEnabled());
    }

    static void calculatorWritesOutTheFormula() {
        WindowDriver ui(quickScenario());
        ui.workspace.navigation.show(View::Calculator);
        QCOMPARE(ui.find<QLineEdit>("calculator GPUs").text(), "256");
        WindowDriver::type(ui.find<QLineEdit>("calculator GPUs"), "2");
        WindowDriver::type(ui.find<QLineEdit>("calculator Operations per GPU"), "1,000");
        // 1 − 0.999^1000 = 0.632 and 1 − 0.999^2000 = 0.865
        QVERIFY(ui.text("One GPU").endsWith("63.2%"));
        QVERIFY(ui.text("Cluster").endsWith("86.5%"));
        WindowDriver::type(ui.find<QLineEdit>("calculator Loss per operation"), "200%");
        QVERIFY(ui.text("verdict").startsWith("Loss per operation"));
    }

    static void jobsAreColouredComparedAndShownUnderOneSlowEvent() {
        WindowDriver ui(quickScenario({"jobs.1.workload=inference"}));
        const QImage fabric = ui.window.fabricView().picture();
        QVERIFY(pixelsOf(fabric, currentTheme().jobColor(0)) > 500 &&
                pixelsOf(fabric, currentTheme().jobColor(1)) > 500);

        ui.workspace.navigation.show(View::Jobs);
        auto& table = ui.find<QTreeWidget>("Job");
        table.setCurrentItem(table.topLevelItem(1));
        QVERIFY(ui.text("jobLine").contains("16 replicas of 8 GPUs"));

        ui.workspace.navigation.show(View::SlowEvent);
        QVERIFY(ui.text("training verdict").startsWith("All 128 GPUs wait 100 ms"));
        QTest::keyClick(&ui.find("eventLength"), Qt::Key_Right);
        QVERIFY(ui.text("training verdict").contains("200 ms"));
        QVERIFY(ui.text("inference verdict").endsWith("the other 15 replicas are not affected."));
        QCOMPARE(ui.find<Lanes>("inference lanes").content().lanes.size(), 8);
    }

    static void jobsAreSortedByTheColumnThatIsClicked() {
        WindowDriver ui(quickScenario({"jobs.0.gpus=16", "jobs.1.gpus=128", "jobs.2.gpus=32"}));
        ui.workspace.navigation.show(View::Jobs);
        auto& table = ui.find<QTreeWidget>("Job");
        QCoreApplication::processEvents();
        const QHeaderView& header = *table.header();
        QTest::mouseClick(header.viewport(), Qt::LeftButton, {},
                          {header.sectionViewportPosition(1) + header.sectionSize(1) / 2, 5});
        QCOMPARE(table.topLevelItem(0)->text(1).trimmed(), "128");
        QCOMPARE(table.currentItem()->text(1).trimmed(), "16");
        table.setCurrentItem(table.topLevelItem(1));
        QCOMPARE(ui.workspace.selection.job(), 2U);
    }

    static void failedRunsStandApartAndLossIsConverted() {
        const WindowDriver ui(quickScenario({"transport.retries=2", "transport.backoff=off"}));
        QVERIFY(ui.find<Plot>("JCT").content().markers.back().name.endsWith("fail"));
        // An operation of 256 KiB is 64 packets.
        QVERIFY(ui.text("lossConversion").contains("1.6e-5 per packet"));
    }

    static void drawsWithoutOpenGlAndSaysSo() {
        const auto switchPixels = [](WindowDriver& ui) {
            return pixelsOf(ui.window.screenshot(), currentTheme().switchBody);
        };
        WindowDriver usual(quickScenario());
        qputenv("STALLSCOPE_NO_OPENGL", "1");
        WindowDriver fallback(quickScenario());
        qunsetenv("STALLSCOPE_NO_OPENGL");
        QVERIFY(!fallback.window.fabricView().usesOpenGl());
        QVERIFY(fallback.find("fallback").isVisible());
        QVERIFY(switchPixels(fallback) > 1000);
        QVERIFY(std::abs(switchPixels(fallback) - switchPixels(usual)) < switchPixels(usual) / 4);
    }

    void programTakesScreenshotsAndRefusesBadInput() {
        const QString picture = folder_.filePath("window.png");
        QProcess program;
        program.start(WINDOW_PROGRAM, {"--set", "runs=10", "--size", "1300x760", "--screenshot", picture});
        QVERIFY(program.waitForFinished(-1));
        QCOMPARE(QImage(picture).size(), QSize(1300, 760));
        QVERIFY(pixelsOf(QImage(picture), currentTheme().switchBody) > 1000);

        program.start(WINDOW_PROGRAM, {"--set", "fabric.gpus=0", "--screenshot", picture});
        QVERIFY(program.waitForFinished(-1));
        QCOMPARE(program.exitCode(), 2);
        QVERIFY(program.readAllStandardError().contains("fabric.gpus"));
    }

    static void theBarAddsUpToTheMeanStepAndAgreesWithTheHeadline() {
        const WindowDriver ui(quickScenario());
        const JobResult& job = *ui.workspace.selectedJob();
        Seconds sum{};
        for (const StepPart& part : ui.find<StepBar>("stepBar").parts()) {
            sum += part.time;
            QVERIFY(part.key != "loss" || ui.text("P(stall)").endsWith(toQString(formatDuration(part.time))));
        }
        QVERIFY(std::abs(sum.count() / job.meanStep.value - 1) < 1e-6);
        QVERIFY(ui.text("Largest cost").startsWith("loss", Qt::CaseInsensitive));
    }

    static void aSlowdownIsADistanceFromTheGhost() {
        WindowDriver ui(quickScenario());
        const Plot& plot = ui.find<Plot>("Step time");
        const PlotContent before = plot.content();
        QVERIFY(before.x.low <= ui.workspace.selectedJob()->nonBlockingStep().count());
        QSlider& slider = ui.slider("loss.rate");
        WindowDriver::grab(slider);
        WindowDriver::dragTo(slider, slider.value() - 3);
        WindowDriver::waitFor(
            [&] { return !plot.content().stale && plot.content().markers != before.markers; });
        QVERIFY(plot.content().x == before.x && plot.content().y == before.y);
        QVERIFY(plot.content().markers.back().x < before.markers.back().x);
        WindowDriver::release(slider);
        ui.settle();
        QVERIFY(plot.content().series.front().isGhost);
    }

    static void theHeadlineSaysThatAStallIsALoss() {
        const WindowDriver ui(
            quickScenario({"loss.rate=0", "fabric.gpus=64", "jobs.0.collectives.0.kind=incast"}));
        QCOMPARE(ui.text("P(stall) detail"), "no step loses a packet");
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::WindowTest)
#include "window_test.moc"
