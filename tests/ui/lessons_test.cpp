// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "core/lesson/lesson_json.h"
#include "core/scenario/parameters/value_text.h"
#include "tests/support/program_run.h"
#include "ui/plot/rank_heat_map.h"
#include "ui/state/built_in_lessons.h"
#include "ui/state/lesson_session.h"
#include "ui/state/qt_text.h"
#include "ui/window/presenter.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QMenu>
#include <QTabWidget>
#include <QTextBrowser>
#include <QTreeWidget>

namespace stallscope::ui {
namespace {

/// Has a keyboard and no mouse. With STALLSCOPE_SCREENSHOTS set to a folder, it saves what it sees there.
class Learner : public WindowDriver {
public:
    explicit Learner(const std::shared_ptr<const Lesson>& lesson, QSize size = {1280, 720}) {
        if (size != window.size()) {
            window.presenter().start(size);
        }
        window.activateWindow();
        waitFor([this] { return window.isActiveWindow(); });
        session.begin(lesson);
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
                throw std::runtime_error("Tab does not reach " + target.accessibleName().toStdString() +
                                         " from " + window.focusWidget()->objectName().toStdString());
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
            QTest::qWait(150);
            window.screenshot().save(QString("%1/%5-%2-%3%4.png")
                                         .arg(folder)
                                         .arg(session.lessonNumber().value_or(0), 2, 10, QChar('0'))
                                         .arg(session.pageIndex() + 1)
                                         .arg(moment)
                                         .arg(window.height()));
        }
    }

    QString prose(const QString& name) const { return find(name).accessibleDescription(); }

    /// The share of the window that the page's picture takes.
    double shareOfPicture() const {
        const View view = session.page().watched.value();
        const QWidget* picture = isOnFabric(view) ? &window.fabricView() : findView(window, view);
        picture = view == View::StepBar ? &find("largeStepBar") : picture;
        picture = picture != nullptr ? picture : window.findChild<QTabWidget*>()->currentWidget();
        const QSize size = picture->isVisible() ? picture->size() : QSize(0, 0);
        return static_cast<double>(size.width() * size.height()) / (window.width() * window.height());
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
    return std::make_shared<Lesson>(parseLesson(R"({"title": "<b>T</b>", "recap": "So.",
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
        QTest::addColumn<QSize>("size");
        for (int number = 1; number <= std::ssize(builtInLessons()); ++number) {
            QTest::addRow("%d", number) << number << QSize(1280, 720);
            QTest::addRow("%d presented", number) << number << QSize(1920, 1080);
        }
    }

    static void everyLessonCanBeCompletedByKeyboard() {
        QFETCH(int, number);
        QFETCH(QSize, size);
        const std::shared_ptr<const Lesson> lesson = builtInLessons()[number - 1];
        Learner learner(lesson, size);
        for (std::size_t index = 0; index < lesson->pages.size(); ++index) {
            const LessonPage& page = lesson->pages[index];
            learner.settle();
            QCOMPARE(learner.session.pageIndex(), index);
            QVERIFY2(!learner.prose("lessonText").contains("…"), page.title.c_str());
            QVERIFY2(!page.showsViewAlone || learner.shareOfPicture() > 0.3, page.title.c_str());
            learner.look("a");
            if (!page.options.empty()) {
                learner.press(Qt::Key_2);
                QCOMPARE(learner.session.prediction(), 1U);
            }
            learner.doTheTask();
            QVERIFY2(learner.session.outcome() && learner.session.isPictureCurrent(),
                     qPrintable(toQString(page.title) + ": " + learner.session.remark()));
            QCOMPARE(learner.find("lessonExplanation").isVisible(), !page.explanation.empty());
            QCOMPARE(learner.window.size(), size);
            learner.look("b");
            learner.press(Qt::Key_PageDown);
        }
        QVERIFY(learner.find("lessonScore").isVisible());
        learner.look("c");
    }

    static void aPageNoticesWhereTheLearnerIs() {
        const Learner learner(smallLesson());
        const Setting compute = findSetting("jobs.0.compute_ms");
        QCOMPARE(learner.prose("lessonText"), "<i>ECMP</i> & 10 ms");
        QVERIFY(!learner.find("fabric.gpus").isVisible());
        QVERIFY(!learner.find("lesson jobs.0.compute_ms").isVisible());
        QVERIFY(learner.find("Step time").isVisible() && !learner.find("JCT").isVisible());
        learner.press(Qt::Key_1);
        const auto tryOut = [&](double milliseconds) {
            learner.work(compute, milliseconds);
            learner.settle();
        };
        tryOut(12);
        QCOMPARE(learner.text("lessonRemark"), "That is not what the task asks for.");
        tryOut(5000);
        QCOMPARE(learner.session.state(), LessonState::Trying);
        tryOut(40);
        QCOMPARE(learner.prose("lessonExplanation"), "Now 40 ms.");
        QVERIFY(learner.find("lessonTask").isVisible());
        QCOMPARE(learner.text("lessonVerdict"), "✗ Not quite.\nAnswer: long");
        tryOut(11);
        QVERIFY(!learner.find("lessonExplanation").isVisible() && !learner.find("lessonVerdict").isVisible());
        QVERIFY(!learner.workspace.document.isModified());
        QTest::keyClick(learner.window.focusWidget(), Qt::Key_Z, Qt::ControlModifier);
        learner.settle();
        QVERIFY(learner.find("lessonExplanation").isVisible());
    }

    static void aClickerGoesThroughAndNoFaultyPageTrapsIt() {
        Learner learner(smallLesson());
        const auto click = [&](Qt::Key key) {
            learner.press(key);
            learner.settle();
        };
        click(Qt::Key_PageDown);
        click(Qt::Key_PageDown);
        QCOMPARE(learner.text("lessonVerdict"), "Answer: long");
        click(Qt::Key_PageDown);
        QVERIFY(learner.text("lessonRemark").contains("step_mean < 0"));
        QVERIFY(learner.find("timeline").isVisible());
        click(Qt::Key_PageUp);
        QCOMPARE(learner.scenario().jobs[0].compute.count(), 10);
        learner.session.goOn();
        learner.settle();
        click(Qt::Key_PageDown);
        QCOMPARE(learner.session.state(), LessonState::Recap);
        click(Qt::Key_PageDown);
        QVERIFY(learner.find("fabric.gpus").isVisible());
        QCOMPARE(learner.scenario().jobs[0].compute.count(), 20);

        learner.session.begin(smallLesson());
        learner.workspace.document.reset({});
        QVERIFY(!learner.session.lesson() && learner.find("fabric.gpus").isVisible());
    }

    static void aPuzzleKeepsItsSecretUntilTheCulpritIsRepaired() {
        constexpr std::size_t puzzle = 10;
        Learner learner(builtInLessons()[puzzle]);
        learner.tabTo(learner.find("puzzleNumber"));
        const std::string first = learner.scenario().faults.back().at;
        learner.typeAndEnter("4");
        Learner::waitFor([&] { return learner.session.puzzleNumber() == 4; });
        learner.settle();
        const std::string culprit = learner.scenario().faults.back().at;
        QVERIFY(culprit != first);
        QVERIFY(learner.workspace.runner.result()->faults->empty());
        for (const char* view : {"suspects", "remedies", "time-lost", "timeline", "overview"}) {
            learner.workspace.navigation.showNamed(view);
            learner.settle();
            QVERIFY2(!learner.wordsOnShow().contains(toQString(culprit)), view);
            QVERIFY2(std::ranges::none_of(learner.window.findChildren<QTreeWidget*>(), &QWidget::isVisible),
                     view);
        }
        learner.workspace.navigation.show(View::Steps);
        learner.settle();
        const QList<QWidget*> parts = learner.window.findChildren<QWidget*>();
        QWidget& heatMap = **std::ranges::find_if(parts, [](QWidget* part) {
            return part->isVisible() && dynamic_cast<RankHeatMap*>(part) != nullptr;
        });
        QTest::mouseClick(&heatMap, Qt::LeftButton, {}, heatMap.rect().center());
        learner.settle();
        QVERIFY(heatMap.isVisible() && !learner.workspace.step.trace());
        learner.press(Qt::Key_PageDown);
        learner.typeAndEnter("gpu-999");
        QVERIFY(learner.text("lessonRemark").contains("is not a GPU"));
        learner.workspace.selection.selectElement("spine0");
        learner.press(Qt::Key_Return);
        QVERIFY(learner.text("lessonRemark").startsWith("spine0 was healthy"));
        QVERIFY(learner.workspace.document.hidesFaults());
        learner.typeAndEnter("rank " + toQString(culprit).mid(3));
        learner.settle();
        QVERIFY(learner.text("lessonVerdict").startsWith("✓ Found in 2 tries."));
        QVERIFY(learner.prose("lessonExplanation").contains(toQString(culprit)));
        QVERIFY(learner.scenario().faults.empty());
    }

    void theProgramStartsOnALesson() {
        const auto start = [&](const QStringList& arguments) {
            return test::ProgramRun(WINDOW_PROGRAM,
                                    arguments + QStringList{"--screenshot", folder_.filePath("lesson.png")});
        };
        QCOMPARE(start({"--lesson", "11", "--step", "2", "--puzzle", "7"}).status, 0);
        QVERIFY(start({"--lesson", "15"}).errors.ends_with("allowed: 1 to 14\n"));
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
        const QString link = QRegularExpression("term:\\d+").match(driver.text("lessonText")).captured();
        emit driver.find<QLabel>("lessonText").linkActivated(link);
        QCOMPARE(firstLine(), "ECMP");
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::LessonsTest)
#include "lessons_test.moc"
