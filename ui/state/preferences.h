#pragma once

#include <QStringList>

/// What the window remembers between starts.
namespace stallscope::ui {

/// Newest first.
QStringList recentFiles();
void rememberFile(const QString& filePath);
void forgetRecentFiles();

bool prefersDarkTheme();
void setPrefersDarkTheme(bool dark);

} // namespace stallscope::ui
