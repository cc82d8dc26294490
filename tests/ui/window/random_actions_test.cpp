#include "tests/ui/window_driver.h"

#include "core/base/random.h"
#include "core/scenario/editing.h"
#include "core/scenario/json/scenario_json.h"
#include "tests/support/measurements.h"
#include "tests/support/topologies.h"
#include "ui/files/file_menu.h"

#include <QAbstractButton>
#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QPointer>
#include <QTabWidget>
#include <QWheelEvent>

namespace stallscope::ui {
namespace {

/// Works the window at random, and never waits for an answer.
class RandomUser : public WindowDriver {
public:
    RandomUser(int seed, QStringList files)
        : WindowDriver(smallStart()), random_(RandomKey(seed)), files_(std::move(files)) {
        QObject::connect(&dismisser_, &QTimer::timeout, &dismissDialog);
        dismisser_.start(5);
    }

    void act() {
        constexpr std::array actions{
            &RandomUser::drag,        &RandomUser::drag,        &RandomUser::typeAnything,
            &RandomUser::undoOrRedo,  &RandomUser::useMenu,     &RandomUser::useMenu,
            &RandomUser::pressButton, &RandomUser::pressButton, &RandomUser::chooseInBox,
            &RandomUser::open,        &RandomUser::changeTab,   &RandomUser::pointAtAView};
        (this->*anyOf(actions))();
        keepItSmall();
        QTest::qWait(static_cast<int>(random_.below(4) == 0 ? random_.below(60) : 0));
    }

    /// Leaves every kind of background work under way.
    void startEverything() {
        workspace.baseline.pin();
        workspace.document.set(findSetting("runs"), 200000.0);
        window.checkWithPackets();
        open();
        QTest::qWait(static_cast<int>(random_.below(30)));
    }

private:
    static Scenario smallStart() {
        Scenario scenario{.runs = 10};
        scenario.fabric.gpus = 64;
        scenario.jobs[0].collectives[0].size = mebibytes(4);
        return scenario;
    }

    /// Discards edits where it is asked, and cancels all else.
    static void dismissDialog() {
        QWidget* modal = QApplication::activeModalWidget();
        if (auto* question = qobject_cast<QMessageBox*>(modal);
            question && question->button(QMessageBox::Discard)) {
            question->button(QMessageBox::Discard)->click();
        } else if (auto* dialog = qobject_cast<QDialog*>(modal)) {
            dialog->reject();
        } else if (QWidget* popup = QApplication::activePopupWidget()) {
            popup->close();
        }
    }

    template <typename Items>
    typename Items::value_type anyOf(const Items& items) {
        return items.at(random_.below(static_cast<std::uint32_t>(items.size())));
    }

    /// One that a user could reach, or null.
    template <typename Part>
    Part* anyPart() {
        QList<Part*> parts;
        for (QWidget* widget : window.findChildren<QWidget*>()) {
            if (auto* part = dynamic_cast<Part*>(widget); part && part->isVisible() && part->isEnabled()) {
                parts << part;
            }
        }
        return parts.isEmpty() ? nullptr : anyOf(parts);
    }

    /// Size costs only time here.
    void keepItSmall() {
        constexpr int gpuLimit = 256;
        if (scenario().fabric.gpus > gpuLimit && !scenario().fabric.custom) {
            workspace.document.set(findSetting("fabric.gpus"), static_cast<double>(gpuLimit));
        }
    }

    /// At times with an undo, or an opened file, under the hand.
    void drag() {
        const QPointer<QSlider> slider = anyPart<QSlider>();
        if (slider) {
            grab(*slider);
        }
        for (std::uint32_t moves = 1 + random_.below(3); moves > 0 && slider; --moves) {
            dragTo(*slider, static_cast<int>(random_.below(slider->maximum() + 1)));
            if (random_.below(6) == 0) {
                random_.below(2) == 0 ? undoOrRedo() : open();
                QTest::qWait(5);
            }
        }
        if (slider) {
            release(*slider);
        }
    }

    void typeAnything() {
        constexpr std::array texts{"",      "0",   "1",     "3",    "-1",   "0,5",          "2%",
                                   "1e300", "nan", "1 MiB", "auto", "gpu3", "leaf0-spine0", "<b>"};
        if (auto* field = anyPart<QLineEdit>()) {
            type(*field, anyOf(texts));
        }
    }

    void undoOrRedo() {
        QUndoStack& history = workspace.document.undoStack();
        random_.below(3) == 0 ? history.redo() : history.undo();
    }

    void useMenu() {
        QAction* chosen = anyOf(window.menuBar()->actions());
        while (chosen->menu() != nullptr && chosen->isEnabled()) {
            emit chosen->menu()->aboutToShow();
            QList<QAction*> actions = chosen->menu()->actions();
            actions.removeIf(
                [](const QAction* action) { return !action->isVisible() || action->text() == "&Quit"; });
            if (actions.isEmpty()) {
                return;
            }
            chosen = anyOf(actions);
        }
        chosen->trigger();
    }

    /// Among them are those that cancel a check, a sweep or an export.
    void pressButton() {
        if (auto* button = anyPart<QAbstractButton>()) {
            button->click();
        }
    }

    void chooseInBox() {
        if (auto* box = anyPart<QComboBox>()) {
            QTest::keyClick(box, anyOf(std::array{Qt::Key_Down, Qt::Key_Up, Qt::Key_End}));
        }
    }

    void open() { window.fileMenu().open({anyOf(files_)}); }

    void changeTab() {
        if (auto* tabs = anyPart<QTabWidget>()) {
            tabs->setCurrentIndex(static_cast<int>(random_.below(tabs->count())));
        }
    }

    void pointAtAView() {
        const auto anywhereIn = [this](const QWidget& view) {
            return QPoint(static_cast<int>(random_.below(view.width())),
                          static_cast<int>(random_.below(view.height())));
        };
        const QPointer<QWidget> view = random_.below(2) == 0 ? anyPart<Chart>() : anyPart<QWidget>();
        if (view.isNull() || view->size().isEmpty()) {
            return;
        }
        const QPoint place = anywhereIn(*view);
        QWheelEvent wheel(place, view->mapToGlobal(place), {}, {0, anyOf(std::array{-120, 360})}, {}, {},
                          Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(view, &wheel);
        if (view) {
            QTest::mousePress(view, Qt::LeftButton, {}, place);
        }
        if (view) {
            QTest::mouseRelease(view, Qt::LeftButton, {}, anywhereIn(*view));
        }
    }

    RandomStream random_;
    QStringList files_;
    QTimer dismisser_;
};

} // namespace

class RandomActionsTest : public QObject {
    Q_OBJECT

    TestFolder folder_;
    QStringList files_{
        folder_.write("fabric.out", test::smallIbnetdiscover),
        folder_.write("topology.conf", "SwitchName=a Nodes=n[1-4]\nSwitchName=b Nodes=n[5-6]\n"),
        folder_.write("ring.log", test::ringLog(4, 100, 20)),
        folder_.write("times.csv", test::timingTable(1.5)),
        folder_.write("two jobs.json",
                      R"({"runs": 5, "fabric": {"gpus": 32}, "jobs": [{}, {}], "faults": [{}]})"),
        folder_.write("bad.json", "{\"fabric\": ["),
        folder_.filePath("missing")};

private slots:
    /// STALLSCOPE_SEEDS=50 tries more.
    static void theWindowSurvives_data() {
        QTest::addColumn<int>("seed");
        for (int seed = 1; seed <= std::max(3, qEnvironmentVariableIntValue("STALLSCOPE_SEEDS")); ++seed) {
            QTest::addRow("%d", seed) << seed;
        }
    }

    void theWindowSurvives() {
        QFETCH(const int, seed);
        RandomUser user(seed, files_);
        for (int actions = 0; actions < 150; ++actions) {
            user.act();
            QVERIFY(parseScenario(scenarioToJson(user.scenario())) == user.scenario());
        }
        WindowDriver::waitFor([&] { return !user.window.fileMenu().isOpening(); });
        user.workspace.document.reset({.runs = 2});
        WindowDriver::waitFor([&] { return user.workspace.runner.isSettled(); });
        QVERIFY(user.workspace.runner.isCurrent());

        user.startEverything();
        QVERIFY(user.window.close());
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::RandomActionsTest)
#include "random_actions_test.moc"
