#include "ui/state/preferences.h"

#include <QSettings>

namespace stallscope::ui {
namespace {

constexpr auto recentFilesKey = "recentFiles";
constexpr auto darkThemeKey = "darkTheme";
constexpr int mostRecentFiles = 8;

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
    store().setValue(recentFilesKey, files.mid(0, mostRecentFiles));
}

void forgetRecentFiles() {
    store().remove(recentFilesKey);
}

bool prefersDarkTheme() {
    return store().value(darkThemeKey, false).toBool();
}

void setPrefersDarkTheme(bool dark) {
    store().setValue(darkThemeKey, dark);
}

} // namespace stallscope::ui
