#include "ui/files/preferences.h"

#include <QSettings>

namespace stallscope::ui {
namespace {

constexpr auto recentFilesKey = "recentFiles";
constexpr auto darkThemeKey = "darkTheme";
constexpr auto motionKey = "motion";
constexpr auto workshopOfferedKey = "workshopOffered";
constexpr auto geometryKey = "layout/geometry";
constexpr auto splitterKey = "layout/splitter";
constexpr auto tabKey = "layout/tab";
constexpr auto openSectionsKey = "layout/openSections";
constexpr auto setAsideKey = "setAside";
constexpr int maxRecentFiles = 8;
constexpr int maxSetAside = 20;

/// An INI file on every platform, which tests can redirect with QSettings::setPath.
QSettings store() {
    return {QSettings::IniFormat, QSettings::UserScope, "stallscope", "stallscope"};
}

} // namespace

QStringList recentFiles() {
    return store().value(recentFilesKey).toStringList();
}

void rememberFile(const QString& filePath) {
    QStringList files = recentFiles();
    files.removeAll(filePath);
    files.prepend(filePath);
    store().setValue(recentFilesKey, files.mid(0, maxRecentFiles));
}

void forgetRecentFiles() {
    store().remove(recentFilesKey);
}

std::vector<SetAside> setAsideScenarios() {
    std::vector<SetAside> scenarios;
    for (const QString& entry : store().value(setAsideKey).toStringList()) {
        scenarios.push_back({entry.section(' ', 1), entry.section(' ', 0, 0)});
    }
    return scenarios;
}

bool setAside(const SetAside& scenario) {
    QSettings settings = store();
    QStringList entries = settings.value(setAsideKey).toStringList();
    entries.removeIf([&](const QString& entry) { return entry.startsWith(scenario.code + ' '); });
    entries.prepend(scenario.code + ' ' + scenario.title);
    settings.setValue(setAsideKey, entries.mid(0, maxSetAside));
    settings.sync();
    return settings.status() == QSettings::NoError;
}

void forgetSetAsideScenarios() {
    store().remove(setAsideKey);
}

bool prefersDarkTheme() {
    return store().value(darkThemeKey, false).toBool();
}

void setPrefersDarkTheme(bool dark) {
    store().setValue(darkThemeKey, dark);
}

bool prefersMotion() {
    return store().value(motionKey, true).toBool();
}

void setPrefersMotion(bool moves) {
    store().setValue(motionKey, moves);
}

bool takeWorkshopOffer() {
    QSettings settings = store();
    const bool isFirst = !settings.value(workshopOfferedKey, false).toBool();
    settings.setValue(workshopOfferedKey, true);
    return isFirst;
}

WindowLayout rememberedLayout() {
    const QSettings settings = store();
    return {settings.value(geometryKey).toByteArray(), settings.value(splitterKey).toByteArray(),
            settings.value(tabKey).toString(), settings.value(openSectionsKey).toStringList()};
}

void rememberLayout(const WindowLayout& layout) {
    QSettings settings = store();
    settings.setValue(geometryKey, layout.geometry);
    settings.setValue(splitterKey, layout.splitter);
    settings.setValue(tabKey, layout.tab);
    settings.setValue(openSectionsKey, layout.openSections);
}

} // namespace stallscope::ui
