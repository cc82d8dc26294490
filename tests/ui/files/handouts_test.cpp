// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "core/lesson/lesson_json.h"
#include "tests/support/checks.h"
#include "tests/support/program_run.h"
#include "tests/ui/files/file_dialog.h"
#include "ui/state/lesson_session.h"

#include <QAction>

namespace stallscope::ui {
namespace {

QString wordsIn(const QString& pdf) {
    return QString::fromUtf8(test::ProgramRun("pdftotext", {"-layout", pdf, "-"}).output).simplified();
}

} // namespace

class HandoutsTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    void initTestCase() const {
        QImage red(40, 20, QImage::Format_RGB32);
        red.fill(QColor(255, 0, 255));
        QVERIFY(red.save(folder_.filePath("rack.png")));
        folder_.write("lesson.json", R"({"title": "<b>Mine</b>", "recap": "Remember this.",
            "scenario": {"runs": 2, "fabric": {"gpus": 8}, "jobs": [{"compute_ms": 10, "compute_jitter": 0, "collectives": [{"bytes": 1}]}]},
            "steps": [{"title": "One", "text": "A **strong** <i>word</i> ![A rack](rack.png).", "watch": "step-bar", "notes": "Say it slowly.",
                       "question": "How long?", "options": [{"text": "short", "right_if": "step_mean < 15ms"},
                                                            {"text": "long", "right_if": "step_mean >= 15ms"}],
                       "task": "Double it.", "controls": ["jobs.0.compute_ms"], "goal": "step_mean >= 20ms",
                       "solution": "jobs.0.compute_ms=20", "explanation": "Now it takes {step_mean}."}]})");
    }

    void onlyTheAnswerKeyAndTheSlidesHaveTheAnswers() const {
        const test::ProgramRun run(WINDOW_PROGRAM,
                                   {"--lesson", folder_.filePath("lesson.json"), "--worksheet",
                                    folder_.filePath("sheet.pdf"), "--answer-key",
                                    folder_.filePath("key.pdf"), "--slides", folder_.filePath("slides.pdf")});
        QCOMPARE(run.status, 0);
        for (const QString name : {"sheet", "key", "slides"}) {
            const QString text = wordsIn(folder_.filePath(name + ".pdf"));
            QVERIFY2(text.contains("<b>Mine</b>") && text.contains("A strong <i>word</i>") &&
                         text.contains("How long?"),
                     qPrintable(text));
            QCOMPARE(text.contains("Now it takes 20 ms."), name != "sheet");
            QCOMPARE(text.contains("Remember this."), name != "sheet");
            QCOMPARE(text.contains("Say it slowly."), name == "key");
            const test::ProgramRun page("pdftoppm", {"-f", name == "slides" ? "2" : "1", "-l",
                                                     name == "slides" ? "2" : "1", "-r", "72", "-png",
                                                     folder_.filePath(name + ".pdf")});
            QVERIFY2(pixelsOf(QImage::fromData(page.output), QColor(255, 0, 255)) > 100, qPrintable(name));
        }
    }

    void theMenuPrintsTheLessonUnderWayAndLeavesItAsItIs() const {
        WindowDriver ui(quickScenario());
        ui.workspace.lesson->begin(
            std::make_shared<Lesson>(loadLesson(folder_.filePath("lesson.json").toStdU16String())));
        ui.settle();
        QVERIFY(pixelsOf(ui.window.screenshot(), QColor(255, 0, 255)) >= 40 * 20);
        const QString path = folder_.filePath("from menu.pdf");
        answerWithFile(path);
        const QList<QAction*> actions = ui.window.findChildren<QAction*>();
        (*std::ranges::find(actions, "Answer Key for This Lesson…", &QAction::text))->trigger();
        WindowDriver::waitFor([&] { return ui.text("notice").startsWith("Saved"); });
        QVERIFY(wordsIn(path).contains("Now it takes 20 ms."));
        QCOMPARE(ui.workspace.lesson->state(), LessonState::Predicting);
    }

    void aPageThatCannotBeSolvedIsNamedAndNothingIsWritten() const {
        const QString lesson = folder_.write("false.json", R"({"title": "T", "scenario": {"runs": 2},
            "steps": [{"title": "A", "text": "t", "claims": ["step_mean < 0"]}]})");
        const test::ProgramRun run(WINDOW_PROGRAM,
                                   {"--lesson", lesson, "--slides", folder_.filePath("false.pdf")});
        QCOMPARE(run.status, 2);
        VERIFY_CONTAINS(run.errors, "page 1");
        VERIFY_CONTAINS(run.errors, "step_mean < 0");
        QVERIFY(!QFile::exists(folder_.filePath("false.pdf")));
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::HandoutsTest)
#include "handouts_test.moc"
