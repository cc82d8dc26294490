#include "tests/support/checks.h"

#include "tests/ui/window_driver.h"
#include "ui/plot/bar_list.h"
#include "ui/tabs/goodput/run_strip_chart.h"

#include <QComboBox>
#include <QTreeWidget>

namespace stallscope::ui {
namespace {

struct GoodputDriver : WindowDriver {
    explicit GoodputDriver(const std::vector<std::string>& assignments, View view = View::WholeRun)
        : WindowDriver(withOverrides(quickScenario({"runs=4", "fabric.gpus=64"}), assignments), {1600, 900}) {
        workspace.navigation.show(view);
        settle();
    }

    void pick(const QString& box, const QString& item) const {
        QWidget& part = find(box);
        auto* choices = qobject_cast<QComboBox*>(&part);
        choices = choices != nullptr ? choices : part.findChild<QComboBox*>();
        choices->setCurrentText(item);
        emit choices->activated(choices->currentIndex());
        settle();
    }
};

} // namespace

class GoodputTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void aJobWithoutFailuresOffersThem() {
        const GoodputDriver ui({});
        QVERIFY(ui.text("goodputSentence").contains("are off"));
        ui.click("turnFailuresOn");
        ui.settle();
        QVERIFY(ui.text("goodputSentence").startsWith("Goodput is"));
        ui.pick("reliability.enabled", "off");
        QCOMPARE(ui.scenario().reliability.enabled, false);
    }

    static void aPickedModelTrainsToItsEnd() {
        const GoodputDriver ui({});
        ui.pick("presets jobs.#.workload", "Llama 3 8B");
        // 15T tokens in batches of 4,194,304.
        QCOMPARE(ui.scenario().jobs[0].steps, 3576279);
        QVERIFY(ui.text("goodputSentence").contains("is interrupted every"));
        ui.pick("presets jobs.#.workload", "All-reduce");
        QCOMPARE(ui.scenario().jobs[0].steps, JobSpec{}.steps);
    }

    static void typedDaysBecomeSteps() {
        GoodputDriver ui({"jobs.0.workload=model", "reliability.gpu_failures_per_year=20"});
        auto& days = ui.find<QLineEdit>("runDays");
        WindowDriver::type(days, "60");
        ui.settle();
        VERIFY_NEAR(ui.workspace.selectedJob()->meanJct.value, 60 * 86400, 0.01);
        // 64 GPUs × 20 a year × 60 days.
        VERIFY_NEAR(ui.find<BarList>("Interruptions by cause").content().rows.at(0).to, 210, 0.15);

        auto& strip = ui.find<RunStripChart>("runStrip");
        QCOMPARE(strip.enlarged().first.count(), 0.0);
        QTest::mouseClick(&strip, Qt::LeftButton, {}, strip.rect().center());
        VERIFY_NEAR(strip.enlarged().first.count(), 30 * 86400, 0.05);

        const Scenario before = ui.scenario();
        WindowDriver::type(days, "soon");
        QVERIFY(ui.text("goodputSentence").contains("\"soon\" is not allowed"));
        QVERIFY(ui.scenario() == before);
        ui.workspace.navigation.show(View::Overview);
        QVERIFY(ui.find<Plot>("JCT").content().x.title.contains("days"));
    }

    static void theTradeOffHasEveryStackAndFollowsThePicker() {
        GoodputDriver ui({"jobs.0.collectives.0.bytes=8 MiB"}, View::LossTradeOff);
        const auto rows = [&] { return ui.find<BarList>("Loss budget by stack").content().rows; };
        QCOMPARE(rows().size(), 7);
        QCOMPARE(rows().at(0).cells.at(0), "▸ RoCEv2");
        QVERIFY(ui.find<Plot>("lossCurves").content().callouts.front().text.startsWith("You: "));
        ui.pick("presets transport.protocol", "MRC");
        QVERIFY(ui.text("curveSentence").startsWith("With MRC and a timeout of 1 ms"));
        ui.workspace.navigation.show(View::Stack);
        QVERIFY(ui.text("sourced").contains("2605.04333"));
    }

    static void tuningSpeaksNccl() {
        const GoodputDriver ui({}, View::Tuning);
        const QTreeWidgetItem& first = *ui.find<QTreeWidget>("Setting").topLevelItem(0);
        QCOMPARE(first.text(0), "NCCL_IB_TIMEOUT");
        QVERIFY(first.text(1).contains("20 (4.3 s)"));
    }

    static void theFabricSaysHowAFaultIsAnswered() {
        const GoodputDriver ui({"transport.link_retry=on", "transport.retire_paths=on",
                                "faults.0.kind=lossy-link", "faults.0.at=gpu3",
                                "faults.1.kind=flapping-optic", "faults.1.at=leaf1-spine0"});
        QVERIFY(ui.isTagged(", link retry"));
        QVERIFY(ui.isTagged("path retired in 1 ms"));
        QVERIFY(ui.isTagged("replays per step"));
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::GoodputTest)
#include "goodput_test.moc"
