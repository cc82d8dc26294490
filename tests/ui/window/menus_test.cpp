// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/menu_driver.h"

#include "tests/support/checks.h"
#include "ui/files/preferences.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QMenuBar>
#include <QSplitter>

namespace stallscope::ui {

class MenusTest : public QObject {
    Q_OBJECT

    TestFolder folder_;

private slots:
    static void theFirstScreenIsSimpleAndTheRestInReach() {
        MenuDriver ui;
        QStringList menus;
        for (const QAction* menu : ui.window.menuBar()->actions()) {
            menus << menu->text().remove('&');
        }
        QCOMPARE(menus, (QStringList{"File", "Edit", "View", "Lessons", "Help"}));
        const QStringList usual{"Overview", "Timeline", "Diagnose", "Compare", "Sweep", "Packets", "Goodput"};
        QCOMPARE(ui.visibleTabs(), usual);
        ui.press(Qt::CTRL | Qt::Key_9);
        QCOMPARE(ui.visibleTabs(), usual + QStringList{"Calculator"});
        QVERIFY(ui.find("calculator GPUs").isVisible());
        for (const std::string_view name : tabNames) {
            ui.workspace.navigation.showNamed(name);
            QVERIFY(ui.tabs().currentWidget()->isVisible());
            QCOMPARE(ui.window.currentLayout().tab.toStdString(), name == "diagnose"  ? "suspects"
                                                                  : name == "goodput" ? "whole-run"
                                                                                      : name);
        }
        QCOMPARE(ui.visibleTabs(), usual);
    }

    static void controlsHaveTooltipsAndNoKeyTwoMeanings() {
        const MenuDriver ui;
        QStringList bare;
        for (const QWidget* widget : ui.window.findChildren<QWidget*>()) {
            const bool isControl = widget->inherits("QAbstractButton") || widget->inherits("QComboBox") ||
                                   widget->inherits("QLineEdit") || widget->inherits("QSlider");
            // Qt's own, such as those that scroll a tab bar, have no name and no text.
            const QString name = widget->accessibleName() + widget->property("text").toString();
            if (isControl && !name.isEmpty() && !widget->parentWidget()->inherits("QTabBar") &&
                (widget->toolTip() + widget->parentWidget()->toolTip()).isEmpty()) {
                bare << name;
            }
        }
        QVERIFY2(bare.isEmpty(), qPrintable(bare.join(", ")));

        QStringList keys;
        for (const QAction* action : ui.window.findChildren<QAction*>()) {
            for (const QKeySequence& key : action->shortcuts()) {
                QVERIFY2(!keys.contains(key.toString()), qPrintable(key.toString()));
                keys << key.toString();
            }
        }
    }

    static void keysStepThroughTheTabs() {
        MenuDriver ui;
        ui.press(QKeySequence::NextChild);
        ui.press(QKeySequence::NextChild);
        QCOMPARE(ui.tabs().currentIndex(), 2);
        ui.press(ui.action("Previous Tab").shortcut());
        QCOMPARE(ui.tabs().currentIndex(), 1);
    }

    static void documentedKeysStayBesideThePlatformsOwn() {
        const MenuDriver ui;
        for (const auto& [title, key] : {std::pair("Save As…", "Ctrl+Shift+S"),
                                         {"Quit", "Ctrl+Q"},
                                         {"Quit", "Ctrl+W"},
                                         {"Redo", "Ctrl+Shift+Z"},
                                         {"Redo", "Ctrl+Y"},
                                         {"Report as PDF…", "Ctrl+P"},
                                         {"Zoom In", "Ctrl++"},
                                         {"Present", "F11"},
                                         {"Glossary", "F1"}}) {
            QVERIFY2(ui.action(title).shortcuts().contains(QKeySequence(key)), key);
        }
    }

    void resetGoesBackAsOneUndoStep() {
        MenuDriver ui;
        QVERIFY(!ui.action("Reset").isEnabled());
        WindowDriver::type(ui.field("fabric.gpus"), "32");
        ui.document().saveAs(folder_.filePath("reset.json"));
        const Scenario saved = ui.scenario();
        WindowDriver::type(ui.field("fabric.gpus"), "16");
        WindowDriver::type(ui.field("loss.rate"), "0");
        const Scenario edited = ui.scenario();
        ui.press(Qt::CTRL | Qt::SHIFT | Qt::Key_R);
        QVERIFY(ui.scenario() == saved && !ui.window.isWindowModified());
        ui.document().undoStack().undo();
        QVERIFY(ui.scenario() == edited);
        ui.press(Qt::ALT | Qt::Key_Home);
        QVERIFY(ui.scenario() == Scenario{});
        ui.document().undoStack().undo();
        QVERIFY(ui.scenario() == edited);
    }

    static void aCodeIsCopiedPastedAndTyped() {
        MenuDriver ui(smallJob("routing.qps=4; name=Mine"));
        ui.action("Copy Share Code").trigger();
        const QString code = QGuiApplication::clipboard()->text();
        QCOMPARE(ui.text("code").remove(QChar(0x200b)), code);
        QVERIFY(ui.find("code").isVisible() && QApplication::activeModalWidget() == nullptr);
        ui.action("Paste a Code").trigger();
        QCOMPARE(ui.scenario().name, "Mine");

        ui.action("Copy Share Code").trigger();
        ui.document().reset(smallJob());
        QVERIFY(ui.text("code").size() < code.size() + code.count('-'));
        ui.action("Paste a Code").trigger();
        QVERIFY(ui.scenario() == smallJob("routing.qps=4"));
        ui.document().undoStack().undo();

        ui.action("Type a Code…").trigger();
        WindowDriver::type(ui.find<QLineEdit>("codeField"), code.chopped(1));
        QVERIFY(ui.text("codeNote").contains("cut short") && ui.scenario() == smallJob());
        WindowDriver::type(ui.find<QLineEdit>("codeField"), code.toLower().replace('-', ' '));
        QCOMPARE(ui.scenario().routing.queuePairs, 4);
        QVERIFY(!ui.find("codeDialog").isVisible());
    }

    static void aPuzzleLocksAllThatWouldGiveItAway() {
        MenuDriver ui;
        ui.workspace.navigation.show(View::Details);
        ui.action("Copy Share Code").trigger();
        for (const DocumentUse use : {DocumentUse::Puzzle, DocumentUse::Work}) {
            ui.document().reset(smallJob("faults.0.at=gpu5"), {}, use);
            const bool isOpen = use == DocumentUse::Work;
            QCOMPARE(ui.tab(), View::Overview);
            QVERIFY(!ui.find("codeDialog").isVisible());
            for (const char* title : {"Save", "Save As…", "Copy Share Code", "Pin as A", "Check with Packets",
                                      "Report as PDF…", "Step Times as CSV…", "Completion Times as CSV…",
                                      "Times by Rank and Step as CSV…", "Timeline for Perfetto…"}) {
                QVERIFY2(ui.action(title).isEnabled() == isOpen, title);
            }
            for (const char* button : {"pinAsA", "checkWithPackets", "report"}) {
                QCOMPARE(ui.find(button).isEnabled(), isOpen);
            }
            for (const View tab :
                 {View::Timeline, View::Compare, View::Sweep, View::Packets, View::Details, View::Jobs}) {
                ui.workspace.navigation.show(tab);
                QCOMPARE(ui.tab(), isOpen ? tab : View::Overview);
            }
        }
    }

    static void theLayoutIsRemembered() {
        MenuDriver first;
        first.window.resize(1300, 730);
        auto& splitter = *first.window.findChild<QSplitter*>();
        QTRY_COMPARE(first.window.height(), 730);
        splitter.setSizes({250, 400});
        const QList<int> sizes = splitter.sizes();
        first.workspace.navigation.show(View::TimeLost);
        first.workspace.selection.revealFault(0);
        rememberLayout(first.window.currentLayout());

        MenuDriver second;
        second.window.applyLayout(rememberedLayout());
        QTRY_COMPARE(second.window.size(), first.window.size());
        QTRY_COMPARE(second.window.findChild<QSplitter*>()->sizes(), sizes);
        QVERIFY(second.find("view Time lost").isVisible() &&
                second.find<QAbstractButton>("view Time lost").isChecked());
        QVERIFY(second.find("faults").isVisible() && !second.find("jobs").isVisible());
        second.window.applyLayout({"junk", "junk", "junk", {"junk"}});
        QCOMPARE(second.window.size(), first.window.size());
    }

    static void helpOpensBesideTheWindow() {
        const MenuDriver ui;
        ui.action("Keys").trigger();
        ui.action("About Stallscope").trigger();
        QVERIFY(QApplication::activeModalWidget() == nullptr && ui.find("About Stallscope").isVisible());
        QVERIFY(std::ranges::any_of(ui.find("Keys").findChildren<QLabel*>(),
                                    [](const QLabel* label) { return label->text() == "Ctrl+Shift+R"; }));
    }
};

} // namespace stallscope::ui

STALLSCOPE_SUITE(stallscope::ui::MenusTest)
#include "menus_test.moc"
