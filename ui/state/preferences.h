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

struct WindowLayout {
    QByteArray geometry;
    QByteArray splitter;
    QString tab; ///< one of `tabNames`
    QStringList openSections;
};

/// That of the window last closed. Empty before the first.
WindowLayout rememberedLayout();
void rememberLayout(const WindowLayout& layout);

} // namespace stallscope::ui
