// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/menu_driver.h"

#include "tests/support/checks.h"
#include "ui/files/autosave.h"
#include "ui/files/file_menu.h"

#include <QMenu>
#include <QProcess>

namespace stallscope::ui {
namespace {

QStringList copiesIn(const QString& folder) {
    return QDir(folder).entryList({"*.json"});
}

void waitForCopies(const QString& folder, int count) {
    WindowDriver::waitFor([&] { return copiesIn(folder).size() == count; });
}

} // namespace

class UnsavedWorkTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    void anExampleSetsEditsAsideUnlessTheyHaveAFile() {
        MenuDriver ui;
        ui.document().edit(smallJob("name=Mine & yours; seed=9"), "edit");
        const Scenario mine = ui.scenario();
        ui.action("One in a thousand").trigger();
        QCOMPARE(ui.scenario().name, "One in a thousand");
        QTRY_VERIFY(ui.text("notice").contains("set aside"));

        QMenu& recent = *ui.action("Open Recent").menu();
        emit recent.aboutToShow();
        const QList<QAction*> entries = recent.actions();
        QVERIFY(entries.rbegin()[1]->text().startsWith("Mine && yours"));
        entries.rbegin()[1]->trigger();
        QVERIFY(ui.scenario() == mine && ui.window.isWindowModified());

        ui.document().saveAs(folder_.filePath("mine.json"));
        ui.document().edit(smallJob(), "edit");
        QTimer::singleShot(0, [] { QApplication::activeModalWidget()->close(); });
        ui.action("One in a thousand").trigger();
        QVERIFY(ui.scenario() == smallJob());
    }

    void workSurvivesAKillAndComesBackUnsaved() {
        const QString kept = folder_.filePath("data/stallscope/unsaved");
        const QString file = folder_.filePath("design.json");
        Document(smallJob()).saveAs(file);
        QProcess program;
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("XDG_DATA_HOME", folder_.filePath("data"));
        environment.insert("XDG_CONFIG_HOME", folder_.filePath("config"));
        environment.insert("QT_QPA_PLATFORM", "offscreen");
        program.setProcessEnvironment(environment);
        program.start(WINDOW_PROGRAM, {file, "--set", "routing.qps=8"});
        waitForCopies(kept, 1);

        MenuDriver ui;
        Autosave autosave(ui.document(), kept);
        ui.window.fileMenu().offerRestoring(autosave);
        QVERIFY2(!autosave.restore(), "its window is still open");
        program.kill();
        QVERIFY(program.waitForFinished(-1));

        const QStringList abandoned = copiesIn(kept);
        program.start(WINDOW_PROGRAM,
                      {file, "--set", "seed=2", "--screenshot", folder_.filePath("shot.png")});
        QVERIFY(program.waitForFinished(-1));
        QCOMPARE(copiesIn(kept), abandoned);
        QVERIFY(!autosave.restore(folder_.filePath("other.json")));

        ui.window.fileMenu().restore();
        QVERIFY(ui.scenario() == smallJob("routing.qps=8") && ui.window.isWindowModified());
        QCOMPARE(ui.document().filePath(), file);
        QVERIFY(ui.find("notice").isVisible() && ui.text("notice").contains("design.json"));
        QVERIFY(copiesIn(kept).size() == 1 && autosave.countAbandoned() == 0);
        ui.action("Reset").trigger();
        QVERIFY(ui.scenario() == smallJob());
        autosave.discard();
        QCOMPARE(QDir(kept).entryList(QDir::Files), QStringList());
    }

    void eachWindowKeepsOnlyItsUnsavedWork() {
        const QString kept = folder_.filePath("windows");
        std::array<Document, 2> documents;
        {
            const Autosave first(documents[0], kept);
            const Autosave second(documents[1], kept);
            documents[0].edit(smallJob("seed=5"), "edit");
            documents[1].edit(smallJob("seed=6"), "edit");
            waitForCopies(kept, 2);
            documents[0].saveAs(folder_.filePath("first.json"));
            waitForCopies(kept, 1);
            documents[0].edit(smallJob("seed=7"), "edit");
            waitForCopies(kept, 2);
            documents[0].reset({}, {}, DocumentUse::Lesson);
            documents[0].edit(smallJob("seed=8"), "edit");
            waitForCopies(kept, 1);
        }
        Document next;
        Autosave autosave(next, kept);
        QVERIFY(autosave.restore() && !autosave.restore());
        QCOMPARE(next.scenario().seed, 6);
    }

    void troubleWithTheCopyIsTold() {
        Document document;
        QFile damaged(folder_.filePath("cut/copy.json"));
        QVERIFY(QDir(folder_.path()).mkdir("cut") && damaged.open(QIODevice::WriteOnly));
        damaged.write("{ cut");
        damaged.close();
        Autosave autosave(document, folder_.filePath("cut"));
        VERIFY_CONTAINS(test::refusalOf([&] { autosave.restore(); }), "copy.json.damaged");
        QVERIFY(QFile::exists(damaged.fileName() + ".damaged") && !autosave.restore());

        const Autosave blocked(document, damaged.fileName() + ".damaged/below");
        QString problem;
        connect(&blocked, &Autosave::failed, [&](const QString& message) { problem = message; });
        document.edit(smallJob(), "edit");
        WindowDriver::waitFor([&] { return !problem.isEmpty(); });
        QVERIFY(problem.contains("below cannot be created: Not a directory"));
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::UnsavedWorkTest)
#include "unsaved_work_test.moc"
