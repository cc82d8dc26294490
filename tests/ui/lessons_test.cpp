// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "core/lesson/lesson_json.h"
#include "core/scenario/parameters/value_text.h"
#include "tests/support/program_run.h"
#include "ui/state/built_in_lessons.h"
#include "ui/state/lesson_session.h"
#include "ui/state/qt_text.h"
#include "ui/tabs/timeline/timeline_chart.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QMenu>
#include <QTextBrowser>
#include <QTreeWidget>

namespace stallscope::ui {
namespace {

/// Has a keyboard and no mouse. With STALLSCOPE_SCREENSHOTS set to a folder, it saves what it sees there.
class Learner : public WindowDriver {
public:
    explicit Learner(const std::shared_ptr<const Lesson>& lesson, std::size_t page = 0) {
        window.activateWindow();
        waitFor([this] { return window.isActiveWindow(); });
        session.begin(lesson, page);
        settle();
    }

    void press(Qt::Key key) const { QTest::keyClick(window.focusWidget(), key); }

    void typeAndEnter(const QString& text) const {
        QTest::keyClick(window.focusWidget(), Qt::Key_A, Qt::ControlModifier);
        for (const QChar letter : text) {
            QTest::sendKeyEvent(QTest::Click, window.focusWidget(), Qt::Key_unknown, QString(letter), {});
        }
        press(Qt::Key_Return);
    }

    void tabTo(const QWidget& target) const {
        for (int presses = 0; window.focusWidget() != &target; ++presses) {
            if (presses > 200) {
                throw std::runtime_error("Tab does not reach " + target.accessibleName().toStdString());
            }
            press(Qt::Key_Tab);
        }
    }

    void work(const Setting& setting, const Value& wanted) const {
        const QWidget& control = find("lesson " + toQString(setting.path()));
        const QString text = toQString(formatValue(*setting.parameter, wanted));
        if (const auto* field = control.findChild<QLineEdit*>()) {
            tabTo(*field);
            typeAndEnter(text);
        } else if (const auto* box = control.findChild<QComboBox*>()) {
            tabTo(*box);
            for (int presses = 0; box->currentData() != text && presses < box->count(); ++presses) {
                press(box->findData(text) > box->currentIndex() ? Qt::Key_Down : Qt::Key_Up);
            }
        } else {
            tabTo(*control.findChild<QCheckBox*>());
            press(Qt::Key_Space);
        }
    }

    void doTheTask() const {
        const LessonPage page = session.page();
        if (page.isPuzzle()) {
            tabTo(find("suspect"));
            typeAndEnter(toQString(page.start.faults.back().at));
        }
        for (const Setting& control : page.controls) {
            if (control.valueIn(scenario()) != control.valueIn(page.solved)) {
                work(control, control.valueIn(page.solved));
            }
        }
        settle();
    }

    void look(const char* moment) {
        if (const QString folder = qEnvironmentVariable("STALLSCOPE_SCREENSHOTS"); !folder.isEmpty()) {
            QTest::qWait(session.page().watched == View::Barrier ? 2500 : 150);
            window.screenshot().save(QString("%1/%2-%3%4.png")
                                         .arg(folder)
                                         .arg(session.lessonNumber().value_or(0), 2, 10, QChar('0'))
                                         .arg(session.pageIndex() + 1)
                                         .arg(moment));
        }
    }

    QString wordsOnShow() const {
        QStringList words;
        for (const QLabel* label : window.findChildren<QLabel*>()) {
            words << (label->isVisible() ? label->text() : QString());
        }
        return words.join(' ');
    }

    LessonSession& session = *workspace.lesson;
};

std::shared_ptr<const Lesson> smallLesson() {
    return std::make_shared<Lesson>(parseLesson(R"({"title": "<b>T</b>",
        "scenario": {"runs": 2, "fabric": {"gpus": 8}, "jobs": [{"compute_ms": 10, "compute_jitter": 0, "collectives": [{"bytes": 1}]}]},
        "steps": [{"title": "One", "text": "<i>ECMP</i> & {jobs.0.compute_ms}", "watch": "step-time",
                   "question": "Q", "options": [{"text": "short", "right_if": "step_mean < 15ms"},
                                                {"text": "long", "right_if": "step_mean >= 15ms"}],
                   "task": "Go.", "controls": ["jobs.0.compute_ms"], "goal": "step_mean >= 20ms",
                   "solution": "jobs.0.compute_ms=20", "explanation": "Now {step_mean}.", "claims": ["step_mean < 1s"]},
                  {"title": "Two", "text": "t", "watch": "barrier", "claims": ["step_mean < 0"]}]})"));
}

} // namespace

class LessonsTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void everyLessonCanBeCompletedByKeyboard_data() {
        QTest::addColumn<int>("number");
        for (int number = 1; number <= std::ssize(builtInLessons()); ++number) {
            QTest::addRow("%d", number) << number;
        }
    }

    static void everyLessonCanBeCompletedByKeyboard() {
        QFETCH(int, number);
        const std::shared_ptr<const Lesson> lesson = builtInLessons()[number - 1];
        Learner learner(lesson);
        for (std::size_t index = 0; index < lesson->pages.size(); ++index) {
            const LessonPage& page = lesson->pages[index];
            learner.settle();
            QCOMPARE(learner.session.pageIndex(), index);
            QVERIFY2(!learner.text("lessonText").contains("…"), page.title.c_str());
            QVERIFY2(!page.watched || learner.find("watched").isVisible(), page.title.c_str());
            learner.look("a");
            if (!page.options.empty()) {
                learner.press(Qt::Key_2);
                QCOMPARE(learner.session.prediction(), 1U);
            }
            learner.doTheTask();
            QVERIFY2(learner.session.isOutcomeCurrent(),
                     qPrintable(toQString(page.title) + ": " + learner.session.remark()));
            QCOMPARE(learner.find("lessonExplanation").isVisible(), !page.explanation.empty());
            QCOMPARE(learner.window.size(), QSize(1280, 720));
            learner.look("b");
            if (index + 1 < lesson->pages.size()) {
                learner.press(Qt::Key_PageDown);
            }
        }
    }

    static void aPageNoticesWhereTheLearnerIs() {
        const Learner learner(smallLesson());
        const Setting compute = findSetting("jobs.0.compute_ms");
        QVERIFY(learner.text("lessonText").contains("&lt;i&gt;<a "));
        QVERIFY(learner.text("lessonText").endsWith("&amp; 10\u00a0ms"));
        QVERIFY(!learner.find("fabric.gpus").isVisible());
        QVERIFY(!learner.find("lesson jobs.0.compute_ms").isVisible());
        QCOMPARE(learner.find("watched").parentWidget()->objectName(), "Step time");
        learner.press(Qt::Key_1);
        const auto tryOut = [&](double milliseconds) {
            learner.work(compute, milliseconds);
            learner.settle();
        };
        tryOut(12);
        QCOMPARE(learner.text("lessonRemark"), "Not there yet.");
        tryOut(5000);
        QCOMPARE(learner.session.state(), LessonState::Trying);
        tryOut(40);
        QCOMPARE(learner.text("lessonExplanation"), "Now 40\u00a0ms.");
        QCOMPARE(learner.text("lessonVerdict"), "✗ Not quite. The answer: long");
        tryOut(11);
        QVERIFY(!learner.find("lessonExplanation").isEnabled());
        QVERIFY(!learner.workspace.document.isModified());
        QTest::keyClick(learner.window.focusWidget(), Qt::Key_Z, Qt::ControlModifier);
        learner.settle();
        QVERIFY(learner.find("lessonExplanation").isEnabled());
    }

    static void aClickerGoesThroughAndNoFaultyPageTrapsIt() {
        Learner learner(smallLesson());
        const auto click = [&](Qt::Key key) {
            learner.press(key);
            learner.settle();
        };
        click(Qt::Key_PageDown);
        click(Qt::Key_PageDown);
        QCOMPARE(learner.text("lessonVerdict"), "The answer: long");
        click(Qt::Key_PageDown);
        QVERIFY(learner.text("lessonRemark").contains("step_mean < 0"));
        const auto& timeline = learner.find<TimelineChart>("timeline");
        Learner::waitFor([&] { return timeline.playhead() > Seconds{}; });
        click(Qt::Key_PageUp);
        QVERIFY(!timeline.playhead());
        QCOMPARE(learner.scenario().jobs[0].compute.count(), 10);
        learner.session.goOn();
        learner.settle();
        click(Qt::Key_PageDown);
        QVERIFY(learner.find("fabric.gpus").isVisible());
        QCOMPARE(learner.scenario().jobs[0].compute.count(), 20);

        learner.session.begin(smallLesson());
        learner.workspace.document.reset({});
        QVERIFY(!learner.session.lesson() && learner.find("fabric.gpus").isVisible());
    }

    static void aMomentCountsWhatTheRanksDo() {
        StepTrace trace{.duration = Seconds{4}, .gpus = {0, 1, 2}};
        trace.segments = {{"compute", Activity::Compute, false, {0, 0, 0}, {1, 3, 1}},
                          {"all-reduce", Activity::Communicate, false, {3, 3, 3}, {4, 4, 4}}};
        QCOMPARE(describeMoment(trace, Seconds{2}), "1 computing, 2 waiting");
        QCOMPARE(describeMoment(trace, Seconds{3.5}), "3 communicating");
    }

    static void aPuzzleKeepsItsSecretUntilTheCulpritIsRepaired() {
        Learner learner(builtInLessons().back());
        learner.tabTo(learner.find("puzzleNumber"));
        const std::string first = learner.scenario().faults.back().at;
        learner.typeAndEnter("4");
        Learner::waitFor([&] { return learner.session.puzzleNumber() == 4; });
        learner.settle();
        const std::string culprit = learner.scenario().faults.back().at;
        QVERIFY(culprit != first);
        QVERIFY(learner.workspace.runner.result()->faults->empty());
        for (const char* view : {"suspects", "remedies", "time-lost", "overview"}) {
            learner.workspace.navigation.showNamed(view);
            learner.settle();
            QVERIFY2(!learner.wordsOnShow().contains(toQString(culprit)), view);
            QVERIFY2(std::ranges::none_of(learner.window.findChildren<QTreeWidget*>(), &QWidget::isVisible),
                     view);
        }
        learner.press(Qt::Key_PageDown);
        learner.typeAndEnter("gpu-999");
        QVERIFY(learner.text("lessonRemark").contains("is not a GPU"));
        learner.workspace.selection.selectElement("spine0");
        learner.press(Qt::Key_Return);
        QVERIFY(learner.text("lessonRemark").startsWith("spine0 was healthy"));
        QVERIFY(learner.workspace.document.hidesFaults());
        learner.doTheTask();
        QVERIFY(learner.text("lessonVerdict").startsWith("Found in 2 tries."));
        QVERIFY(learner.text("lessonExplanation").contains(toQString(culprit)));
        QVERIFY(learner.scenario().faults.empty());
    }

    void theProgramStartsOnALesson() {
        const auto start = [&](const QStringList& arguments) {
            return test::ProgramRun(WINDOW_PROGRAM,
                                    arguments + QStringList{"--screenshot", folder_.filePath("lesson.png")});
        };
        QCOMPARE(start({"--lesson", "11", "--step", "2", "--puzzle", "7"}).status, 0);
        QVERIFY(start({"--lesson", "12"}).errors.ends_with("allowed: 1 to 11\n"));
        QVERIFY(start({"--lesson", STALLSCOPE_SOURCE_DIR "/lessons/11-puzzle.json", "--step", "9"})
                    .errors.ends_with("allowed: 1 to 3\n"));
        const test::ProgramRun printed(
            CLI_PROGRAM, {"lesson", STALLSCOPE_SOURCE_DIR "/lessons/02-one-in-a-thousand.json"});
        QCOMPARE(printed.status, 0);
        // 1 − 0.999^1000
        QVERIFY(printed.output.contains("63.2%"));
    }

    static void eachTermLeadsToTheGlossary() {
        WindowDriver driver;
        const auto firstLine = [&] {
            return driver.find<QDialog>("glossary")
                .findChild<QTextBrowser*>()
                ->toPlainText()
                .section(QRegularExpression("[\n\\x{2028}]"), 0, 0);
        };
        QLabel& label = *driver.find("fabric.oversubscription").findChild<QLabel*>();
        QContextMenuEvent click(QContextMenuEvent::Mouse, {5, 5}, label.mapToGlobal(QPoint(5, 5)));
        QCoreApplication::sendEvent(&label, &click);
        auto& menu = driver.find<QMenu>("terms");
        menu.actions().front()->trigger();
        menu.close();
        QCOMPARE(firstLine(), "Oversubscription");
        QVERIFY(QApplication::activeModalWidget() == nullptr);
        QTest::keyClicks(driver.find("glossary").findChild<QLineEdit*>(), "dcqcn");
        QCOMPARE(firstLine(), "DCQCN");

        driver.workspace.lesson->begin(smallLesson());
        const QString link = driver.text("lessonText").section('\'', 1, 1);
        emit driver.find<QLabel>("lessonText").linkActivated(link);
        QCOMPARE(firstLine(), "ECMP");
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::LessonsTest)
#include "lessons_test.moc"
