// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "core/scenario/jobs.h"
#include "ui/state/qt_text.h"

#include <QComboBox>
#include <QToolButton>

namespace stallscope::ui {

class ControlPanelTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void oneDragIsOneUndoStepAndLosesNothing() {
        WindowDriver ui(quickScenario({"jobs.0.gpus=100"}));
        const Scenario before = ui.scenario();
        QSlider& slider = ui.slider("fabric.gpus");
        const int start = slider.value();
        QTest::mousePress(&slider, Qt::LeftButton, {}, WindowDriver::placeOfStop(slider, 0));
        QCOMPARE(ui.scenario().fabric.gpus, 1);
        WindowDriver::dragTo(slider, start + 2);
        WindowDriver::release(slider);
        QCOMPARE(ui.scenario().fabric.gpus, 512);
        QCOMPARE(jobSizes(ui.scenario()).at(0), 200);

        QUndoStack& history = ui.workspace.document.undoStack();
        QCOMPARE(history.count(), 1);
        history.undo();
        QVERIFY(ui.scenario() == before);
        QCOMPARE(slider.value(), start);
        history.redo();
        QCOMPARE(ui.field("fabric.gpus").text(), "512");
    }

    static void arrowKeysThereAndBackKeepTheJobs() {
        const Scenario before = quickScenario({"jobs.0.gpus=128", "jobs.1.gpu_ids=224-255"});
        WindowDriver ui(before);
        for (const Qt::Key key : {Qt::Key_Left, Qt::Key_Right}) {
            for (int press = 0; press < 12; ++press) {
                QTest::keyClick(&ui.slider("fabric.gpus"), key);
            }
        }
        QVERIFY(ui.scenario() == before);
    }

    static void saysWhatAutoHasChosen() {
        WindowDriver ui(quickScenario({"fabric.gpus=4096", "routing.scheme=adaptive"}));
        QVERIFY(ui.text("fabricCaption").contains("96 switches of 128 × 400G (Tomahawk 5)"));
        QVERIFY(ui.text("jobLine").contains("NVLS tree, Simple, 16 channels"));
        QCOMPARE(ui.field("fabric.switch_radix").placeholderText(), "auto: 128");
        QCOMPARE(ui.find("transport.protocol").findChild<QComboBox*>()->currentText(),
                 "auto: Selective repeat");
        QCOMPARE(ui.find("jobs.#.collectives.#.algorithm").findChild<QComboBox*>()->currentText(),
                 "auto: NVLS tree");
    }

    static void everyControlFitsBesideTheScrollBar() {
        WindowDriver ui(quickScenario());
        for (auto* header : ui.window.findChildren<QAbstractButton*>(QRegularExpression("^section "))) {
            header->setChecked(true);
        }
        QCoreApplication::processEvents();
        const QWidget* sections = ui.find("section Fabric").parentWidget();
        QTRY_VERIFY(sections->height() > sections->parentWidget()->height());
        QCOMPARE(sections->width(), sections->parentWidget()->width());
    }

    static void editsAndFollowsTheSelectedJob() {
        WindowDriver ui(quickScenario({"jobs.0.name=first"}));
        const auto buttons = ui.find("jobs").findChildren<QToolButton*>();
        buttons.front()->click();
        WindowDriver::type(ui.field("jobs.#.name"), "<b>second</b>");
        WindowDriver::type(ui.field("jobs.#.compute_ms"), "5 s");
        WindowDriver::type(ui.field("jobs.#.collectives.#.bytes"), "1 MiB");
        ui.settle();
        QVERIFY(ui.find<Plot>("Step time").content().markers.at(0).x >= 5);
        for (const QLabel* label : ui.window.findChildren<QLabel*>()) {
            QCOMPARE(label->textFormat(), Qt::PlainText);
        }
        const JobSpec second = ui.scenario().jobs.at(1);
        ui.workspace.selection.select("jobs", {0, 0});
        QVERIFY(ui.find<Plot>("Step time").content().markers.at(0).x < 1);
        buttons.back()->click();
        QVERIFY(ui.scenario().jobs == std::vector{second});
    }

    static void aPresetFillsInTheControlsAndIsOneUndoStep() {
        WindowDriver ui(quickScenario());
        auto& models = ui.find<QComboBox>("presets jobs.#.workload");
        QCOMPARE(models.currentText(), "All-reduce");
        QVERIFY(ui.find("jobs.#.model.layers").isHidden());
        emit models.activated(models.findText("Llama 3 70B"));
        ui.settle();
        QCOMPARE(models.currentText(), "Llama 3 70B");
        QCOMPARE(ui.field("jobs.#.model.layers").text(), "80");
        QVERIFY(!ui.find("jobs.#.model.layers").isHidden() && ui.find("jobs.#.collectives").isHidden());
        QVERIFY(ui.text("jobLine").contains("TP 8 × FSDP 32"));
        ui.workspace.document.undoStack().undo();
        QVERIFY(ui.scenario() == quickScenario());
    }

    static void fitsASmallScreenWithEveryControlNamed() {
        const WindowDriver ui(quickScenario({"fabric.gpus=4096", "fabric.switch_radix=64"}));
        QCOMPARE(ui.window.size(), QSize(1280, 720));
        for (const char* key : {"fabric.gpus", "loss.rate", "fabric.topology"}) {
            QCOMPARE(ui.slider(key).visibleRegion().boundingRect(), ui.slider(key).rect());
        }
        // Each of 128 leaves needs a port on a spine that has 64.
        QVERIFY(ui.find("warningLine").isVisible() && ui.text("warnings").contains("128"));
        for (const Parameter& parameter : parameters()) {
            const auto parts = ui.find(toQString(parameter.key)).findChildren<QWidget*>();
            QVERIFY(std::ranges::any_of(parts, [&](QWidget* part) {
                return (part->focusPolicy() & Qt::TabFocus) != 0 &&
                       part->accessibleName() == toQString(parameter.label);
            }));
        }
        QVERIFY(!ui.field("fabric.leaves_per_pod").isEnabled());
    }

    static void aSearchFindsSettingsByNameKeyOrDescription() {
        const WindowDriver ui(quickScenario());
        QVERIFY(ui.find("routing.scheme").isVisible() && !ui.find("transport.timeout_us").isVisible());
        auto& search = ui.find<QLineEdit>("searchSettings");
        for (const char* words : {"Timeout", "transport.timeout_us"}) {
            WindowDriver::type(search, words);
            QVERIFY2(ui.find("transport.timeout_us").isVisible() && !ui.find("seed").isVisible(), words);
        }
        WindowDriver::type(search, "oversubscription");
        QVERIFY(ui.find("fabric.oversubscription").isVisible());
        WindowDriver::type(search, "Network");
        QVERIFY(ui.find("presets transport.protocol").isVisible());
        WindowDriver::type(search, "microbatch");
        QVERIFY(!ui.find("presets transport.protocol").isVisible());
        QVERIFY(ui.text("searchRemark").contains("another workload"));
        WindowDriver::type(search, "zebra");
        QCOMPARE(ui.text("searchRemark"), "No setting matches the search.");
    }

    static void whatDiffersFromThePickersIsMarked() {
        WindowDriver ui(quickScenario({"transport.retries=3"}));
        ui.click("section All settings");
        ui.click("changedOnly");
        QVERIFY(ui.find("transport.retries").isVisible() && !ui.find("transport.timeout_us").isVisible());

        auto& network = ui.find<QComboBox>("presets transport.protocol");
        QVERIFY(network.isVisible());
        emit network.activated(network.findText("TCP", Qt::MatchStartsWith));
        QCOMPARE(ui.scenario().transport.protocol, Protocol::Tcp);
        QVERIFY(!ui.find("transport.protocol").isVisible());
    }

    static void warningsAreOneLineThatOpens() {
        const WindowDriver ui(quickScenario({"fabric.gpus=4096", "fabric.switch_radix=64"}));
        QVERIFY(ui.find("warningLine").height() < 3 * ui.window.fontMetrics().height());
        QVERIFY(!ui.find("warnings").isVisible());
        ui.click("warningLine");
        QVERIFY(ui.find("warnings").isVisible());
        QTest::keyClick(&ui.find("warnings"), Qt::Key_Escape);
        QVERIFY(!ui.find("warnings").isVisible());
        ui.click("warningLine");
        QTest::mouseClick(QApplication::activePopupWidget(), Qt::LeftButton, {}, {20, -20});
        QVERIFY(!ui.find("warnings").isVisible());
    }

    static void aTallWindowKeepsItsPickersBesideAllSettings() {
        WindowDriver ui;
        ui.workspace.selection.revealFault(0);
        QVERIFY(!ui.find("loss.per").isVisible());
        ui.window.resize(1600, 900);
        QTRY_VERIFY(ui.find("loss.per").isVisible());
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::ControlPanelTest)
#include "control_panel_test.moc"
