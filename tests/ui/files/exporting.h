#pragma once

#include "tests/ui/window_driver.h"

#include "tests/support/scenarios.h"
#include "ui/export/export_menu.h"

#include <QFile>
#include <QMenu>

namespace stallscope::ui {

inline constexpr auto markupName = "<b>x</b> & <img src=x>";

inline Scenario exportedScenario(const std::string& assignments = {}) {
    return test::defaultsWith(
        {"runs=8; fabric.gpus=16; fabric.nics_per_leaf=8; jobs.0.steps=20", assignments});
}

inline Scenario scenarioOfOddNames() {
    Scenario scenario = exportedScenario("jobs.1.name==1+1; faults.0.at=gpu1");
    scenario.name = scenario.description = scenario.jobs[0].name = markupName;
    return scenario;
}

inline QByteArray bytesOfFile(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// The share of pixels in which two pictures of one size clearly differ.
inline double shareThatDiffers(const QImage& left, const QImage& right) {
    double differing = 0;
    for (int y = 0; y < left.height(); ++y) {
        for (int x = 0; x < left.width(); ++x) {
            differing += std::abs(qGray(left.pixel(x, y)) - qGray(right.pixel(x, y))) > 64 ? 1 : 0;
        }
    }
    return differing / (left.width() * left.height());
}

inline QAction& actionOf(const QMenu& menu, const QString& start) {
    for (QAction* action : menu.actions()) {
        if (action->text().remove('&').startsWith(start)) {
            return *action;
        }
    }
    throw std::runtime_error("no action starts with " + start.toStdString());
}

inline ExportMenu& exportMenuOf(const WindowDriver& driver) {
    return *driver.window.findChild<ExportMenu*>();
}

} // namespace stallscope::ui
