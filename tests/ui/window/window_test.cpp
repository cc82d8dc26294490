// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "core/base/text_file.h"
#include "core/imports/opened_file.h"
#include "core/scenario/jobs.h"
#include "core/scenario/json/scenario_json.h"
#include "tests/ui/window_driver.h"

#include "core/base/format.h"
#include "core/scenario/editing.h"
#include "core/scenario/presets.h"
#include "tests/support/program_run.h"
#include "ui/files/examples.h"
#include "ui/files/file_menu.h"
#include "ui/files/preferences.h"
#include "ui/state/qt_text.h"
#include "ui/tabs/slow_event/lanes.h"
#include "ui/theme/theme.h"

#include <QComboBox>
#include <QJsonDocument>
#include <QJsonObject>
#include <QMenu>
#include <QMessageBox>
#include <QProcess>
#include <QPushButton>
#include <QToolButton>
#include <QTreeWidget>

namespace stallscope::ui {
namespace {

Scenario quickScenario(const std::vector<std::string>& assignments = {}) {
    return withOverrides({.runs = 40}, assignments);
}

int pixelsOf(const QImage& image, const QColor& color) {
    int count = 0;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            count += image.pixel(x, y) == color.rgb() ? 1 : 0;
        }
    }
    return count;
}

void answerNextQuestion(QMessageBox::StandardButton answer) {
    QTimer::singleShot(0, [answer] {
        qobject_cast<QMessageBox*>(QApplication::activeModalWidget())->button(answer)->click();
    });
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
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
            const QString size = toQString(formatCount(ui.scenario().fabric.gpus, "GPU")) + ',';
            const bool stale = std::ranges::none_of(ui.window.findChildren<QLabel*>(), [&](QLabel* label) {
                return label->text().startsWith(size);
            });
            const bool anyBright = ui.find("P(stall) per step").isEnabled() ||
                                   ui.find("sentence").isEnabled() || !ui.find<Plot>("JCT").content().stale ||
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
        QVERIFY(ui.find("P(stall) per step").isEnabled());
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
        QCOMPARE(ui.text("P(stall) per step"),
                 toQString(formatProbability({job["stall_probability"]["formula"].toDouble()})));
        QCOMPARE(ui.text("Step p50 · p99"),
                 toQString(formatDuration(step("p50")) + " · " + formatDuration(step("p99"))));
        QCOMPARE(ui.find<Plot>("JCT").content().markers.back().x, job["jct_s"]["p99"].toDouble());
        QCOMPARE(ui.find<Plot>("Stall probability").content().series.back().points.at(0).y(),
                 job["stall_probability"]["simulated"].toDouble());
    }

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

    void savesOpensAndSurvivesBadInput() {
        WindowDriver ui(quickScenario());
        Document& document = ui.workspace.document;
        WindowDriver::type(ui.field("fabric.topology"), "rail-optimized");
        const Scenario edited = ui.scenario();
        QCOMPARE(edited.fabric.topology, Topology::RailOptimized);
        QVERIFY(ui.window.isWindowModified());
        document.saveAs(folder_.filePath("é saved.json"));
        QVERIFY(!ui.window.isWindowModified());
        document.reset(quickScenario());
        ui.window.fileMenu().open({folder_.filePath("é saved.json")});
        ui.settle();
        QVERIFY(ui.scenario() == edited);
        QCOMPARE(recentFiles().value(0), folder_.filePath("é saved.json"));

        ui.window.fileMenu().open({folder_.write("bad.json", R"({"fabric": {"gpsu": 8}})")});
        ui.settle();
        QVERIFY(ui.find("notice").isVisible());
        QVERIFY(ui.text("notice").contains("bad.json") && ui.text("notice").contains("gpsu"));
        WindowDriver::type(ui.field("fabric.gpus"), "many");
        QVERIFY(std::ranges::any_of(ui.find("fabric.gpus").findChildren<QLabel*>(), [](QLabel* note) {
            return note->isVisible() && note->text().contains("many");
        }));
        QVERIFY(ui.scenario() == edited);
        QCOMPARE(document.title(), "é saved.json");
    }

    static void asksBeforeLosingEdits() {
        WindowDriver ui(quickScenario());
        QTest::keyClick(&ui.slider("loss.rate"), Qt::Key_Home);
        QCOMPARE(ui.scenario().loss.rate.value, 0.0);
        answerNextQuestion(QMessageBox::Cancel);
        QVERIFY(!ui.window.close());
        answerNextQuestion(QMessageBox::Discard);
        QVERIFY(ui.window.close());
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
        QVERIFY(ui.text("sentence").contains("NVLS tree, Simple, 16 channels"));
        QCOMPARE(ui.field("fabric.switch_radix").placeholderText(), "auto: 128");
        QCOMPARE(ui.find("transport.protocol").findChild<QComboBox*>()->currentText(),
                 "auto: Selective repeat");
        QCOMPARE(ui.find("jobs.#.collectives.#.algorithm").findChild<QComboBox*>()->currentText(),
                 "auto: NVLS tree");
    }

    static void everyControlFitsBesideTheScrollBar() {
        WindowDriver ui(quickScenario());
        for (auto* header : ui.window.findChildren<QAbstractButton*>("sectionHeader")) {
            header->setChecked(true);
        }
        QCoreApplication::processEvents();
        const QWidget* sections = ui.find("sectionHeader").parentWidget();
        QTRY_VERIFY(sections->height() > sections->parentWidget()->height());
        QCOMPARE(sections->width(), sections->parentWidget()->width());
    }

    void asksBeforeSavingOverChangesOrComments() {
        WindowDriver ui(quickScenario());
        const QString path = folder_.write("shared.json", scenarioToJson(quickScenario({"name=a // b"})));
        ui.window.fileMenu().open({path});
        ui.settle();
        const QList<QAction*> actions = ui.window.fileMenu().actions();
        QAction* save = *std::ranges::find(actions, QKeySequence(QKeySequence::Save), &QAction::shortcut);
        // Gives the question, if there is one, after answering it.
        const auto saveAnswering = [&](const QString& answer) {
            QString asked;
            QTimer::singleShot(0, &ui.window, [&] {
                if (auto* question = qobject_cast<QMessageBox*>(QApplication::activeModalWidget())) {
                    asked = question->text();
                    const QList<QAbstractButton*> buttons = question->buttons();
                    (*std::ranges::find_if(buttons, [&](QAbstractButton* own) {
                        return own->text().contains(answer);
                    }))->click();
                }
            });
            save->trigger();
            QCoreApplication::processEvents();
            return asked;
        };
        const auto onDisk = [&] { return readTextFile(path.toStdString(), "test"); };
        QCOMPARE(saveAnswering("Cancel"), "");
        for (const auto& [text, reason] :
             std::map<std::string, QString>{{onDisk() + "/* mine */", "comments"},
                                            {"{\"runs\": 3}", "changed on disk"},
                                            {"{ cut", "no longer opens"}}) {
            folder_.write("shared.json", text);
            QVERIFY(saveAnswering("Cancel").contains(reason));
            QCOMPARE(onDisk(), text);
            QVERIFY(saveAnswering("Replace").contains(reason));
            QVERIFY(openFile(path.toStdString()).scenario == ui.scenario());
        }
    }

    static void saysInPlaceWhyAScenarioCannotRun() {
        WindowDriver ui(quickScenario());
        Scenario impossible = ui.scenario();
        impossible.jobs[0].gpus = 257;
        ui.workspace.document.reset(impossible);
        ui.settle();
        QVERIFY(ui.text("sentence").contains("jobs.0.gpus"));
        QVERIFY(!ui.find("P(stall) per step").isEnabled());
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

    static void aClickSelectsAndKeysZoom() {
        WindowDriver ui(quickScenario());
        FabricView& view = ui.window.fabricView();
        const VertexId leaf = ui.workspace.runner.result()->fabric->vertexOf(Tier::Leaf, 3);
        const auto box = std::ranges::find_if(view.scene().targets, [&](const Target& target) {
            return target.kind == Target::Kind::Vertex && target.id == leaf;
        });
        QVERIFY(box != view.scene().targets.end());
        QTest::mouseClick(&view, Qt::LeftButton, {}, box->outline.axis.center().toPoint());
        // 32 cables down and, at 1:1, 32 up.
        QVERIFY(ui.text("fabricCaption").startsWith("leaf3 · 64 cables"));
        const QImage whole = view.picture();
        QTest::keyClick(&view, Qt::Key_Plus);
        QVERIFY(view.picture() != whole);
        QTest::keyClick(&view, Qt::Key_Home);
        QCOMPARE(view.picture(), whole);
    }

    static void aRightClickAddsAFaultThatIsMarkedAndCanBeRepaired() {
        WindowDriver ui(quickScenario());
        FabricView& view = ui.window.fabricView();
        const auto choose = [&](const QString& text) {
            const auto cell = std::ranges::find_if(view.scene().targets, [](const Target& target) {
                return target.kind == Target::Kind::Vertex && target.id == 17;
            });
            QContextMenuEvent click(QContextMenuEvent::Mouse, cell->outline.axis.center().toPoint(), {});
            QCoreApplication::sendEvent(&view, &click);
            QMenu* menu = view.findChildren<QMenu*>().back();
            for (QAction* action : menu->actions()) {
                if (action->text().startsWith(text)) {
                    action->trigger();
                }
            }
            menu->close();
            ui.settle();
        };
        const auto isTagged = [&](const QString& text) {
            return std::ranges::count(view.scene().captions, text, &Caption::text) == 1;
        };

        choose("Slow GPU");
        QCOMPARE(ui.scenario().faults.at(0).at, "gpu17");
        QVERIFY(ui.find("faults.#.factor").isVisible() && !ui.find("faults.#.outage_ms").isVisible());
        WindowDriver::type(ui.field("faults.#.factor"), "3");
        ui.settle();
        QVERIFY(isTagged("slow ×3"));
        QCOMPARE(ui.text("Pace-setter"), "gpu17");

        choose("Link down");
        QVERIFY(ui.text("sentence").contains("gpu17 is cut off") && isTagged("down"));
        choose("Repair the link");
        choose("Repair the slow");
        QVERIFY(ui.scenario().faults.empty() && !isTagged("slow ×3"));
    }

    static void aPresetFillsInTheControlsAndIsOneUndoStep() {
        WindowDriver ui(quickScenario());
        auto& models = ui.find<QComboBox>("presets jobs.#.workload");
        QCOMPARE(models.currentIndex(), -1);
        QVERIFY(ui.find("jobs.#.model.layers").isHidden());
        emit models.activated(models.findText("Llama 3 70B"));
        ui.settle();
        QCOMPARE(models.currentText(), "Llama 3 70B");
        QCOMPARE(ui.field("jobs.#.model.layers").text(), "80");
        QVERIFY(!ui.find("jobs.#.model.layers").isHidden() && ui.find("jobs.#.collectives").isHidden());
        QVERIFY(ui.text("sentence").contains("FSDP 32 × TP 8"));
        ui.workspace.document.undoStack().undo();
        QVERIFY(ui.scenario() == quickScenario());
    }

    static void jobsAreColouredComparedAndShownUnderOneSlowEvent() {
        WindowDriver ui(quickScenario({"jobs.1.workload=inference"}));
        const QImage fabric = ui.window.fabricView().picture();
        QVERIFY(pixelsOf(fabric, currentTheme().jobColor(0)) > 1000 &&
                pixelsOf(fabric, currentTheme().jobColor(1)) > 1000);

        ui.workspace.navigation.show(View::Jobs);
        auto& table = ui.find<QTreeWidget>("Job");
        table.setCurrentItem(table.topLevelItem(1));
        QVERIFY(ui.text("sentence").contains("16 replicas of 8 GPUs. A request takes"));

        ui.workspace.navigation.show(View::SlowEvent);
        QVERIFY(ui.text("training verdict").startsWith("All 128 GPUs wait 100 ms"));
        QTest::keyClick(&ui.find("eventLength"), Qt::Key_Right);
        QVERIFY(ui.text("training verdict").contains("200 ms"));
        QVERIFY(ui.text("inference verdict").endsWith("the other 15 replicas go on."));
        QCOMPARE(ui.find<Lanes>("inference lanes").content().lanes.size(), 8);
    }

    static void failedRunsStandApartAndLossIsConverted() {
        const WindowDriver ui(quickScenario({"transport.retries=2"}));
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

    static void fitsASmallScreenWithEveryControlNamed() {
        const WindowDriver ui(quickScenario({"fabric.gpus=4096", "fabric.switch_radix=64"}));
        QCOMPARE(ui.window.size(), QSize(1280, 720));
        for (const char* key : {"fabric.gpus", "loss.rate", "fabric.topology"}) {
            QCOMPARE(ui.slider(key).visibleRegion().boundingRect(), ui.slider(key).rect());
        }
        // Each of 128 leaves needs a port on a spine that has 64.
        QVERIFY(ui.find("warnings").isVisible() && ui.text("warnings").contains("128"));
        for (const Parameter& parameter : parameters()) {
            const auto parts = ui.find(toQString(parameter.key)).findChildren<QWidget*>();
            QVERIFY(std::ranges::any_of(parts, [&](QWidget* part) {
                return (part->focusPolicy() & Qt::TabFocus) != 0 &&
                       part->accessibleName() == toQString(parameter.label);
            }));
        }
        QVERIFY(!ui.field("fabric.leaves_per_pod").isEnabled());
    }

    static void everyExampleIsBuiltIn() {
        const QStringList files = QDir(STALLSCOPE_SOURCE_DIR "/scenarios").entryList({"*.json"});
        QVERIFY(!files.isEmpty());
        QCOMPARE(std::ssize(exampleScenarios()), files.size());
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
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::WindowTest)
#include "window_test.moc"
