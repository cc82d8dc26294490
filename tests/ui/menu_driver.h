#pragma once

// First, because moc 6.4 fails on <concepts> when the core's headers lead.
#include "tests/ui/window_driver.h"

#include "tests/support/scenarios.h"
#include "ui/state/navigation.h"

#include <QAction>
#include <QTabWidget>

namespace stallscope::ui {

inline Scenario smallJob(const std::string& changes = {}) {
    return test::defaultsWith({"runs=10; fabric.gpus=64; jobs.0.steps=20", changes});
}

/// Works the window through its menus, shortcuts and tabs.
class MenuDriver : public WindowDriver {
public:
    explicit MenuDriver(Scenario scenario = smallJob()) : WindowDriver(std::move(scenario)) {}

    /// Through the window's shortcuts, which work only while it is active.
    void press(const QKeySequence& keys) {
        window.activateWindow();
        waitFor([this] { return QApplication::activeWindow() == &window; });
        QTest::keySequence(window.windowHandle(), keys);
    }

    QAction& action(const QString& title) const {
        for (QAction* action : window.findChildren<QAction*>()) {
            if (action->text().remove('&') == title) {
                return *action;
            }
        }
        throw std::runtime_error("no action is called " + title.toStdString());
    }

    QTabWidget& tabs() const { return *window.findChild<QTabWidget*>(); }
    View tab() const { return static_cast<View>(tabs().currentIndex()); }
    Document& document() { return workspace.document; }

    QStringList visibleTabs() const {
        QStringList titles;
        for (int page = 0; page < tabs().count(); ++page) {
            if (tabs().isTabVisible(page)) {
                titles << tabs().tabText(page);
            }
        }
        return titles;
    }
};

} // namespace stallscope::ui
