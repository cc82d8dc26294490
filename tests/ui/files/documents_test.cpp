// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "core/base/text_file.h"
#include "core/imports/opened_file.h"
#include "core/scenario/json/scenario_json.h"
#include "ui/files/examples.h"
#include "ui/files/file_menu.h"
#include "ui/files/preferences.h"

#include <QMessageBox>

namespace stallscope::ui {
namespace {

void answerNextQuestion(QMessageBox::StandardButton answer) {
    QTimer::singleShot(0, [answer] {
        qobject_cast<QMessageBox*>(QApplication::activeModalWidget())->button(answer)->click();
    });
}

} // namespace

class DocumentsTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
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

    static void everyExampleIsBuiltIn() {
        const QStringList files = QDir(STALLSCOPE_SOURCE_DIR "/scenarios").entryList({"*.json"});
        QVERIFY(!files.isEmpty());
        QCOMPARE(std::ssize(exampleScenarios()), files.size());
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::DocumentsTest)
#include "documents_test.moc"
