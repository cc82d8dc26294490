#pragma once

#include <QString>

#include <string_view>

namespace stallscope::ui {

/// The core's text is UTF-8.
inline QString toQString(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// Tooltips guess whether their text is markup. This one shows as written, and wraps.
inline QString plainTooltip(const QString& text) {
    return "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

/// In menus and on buttons a single ampersand would mark a shortcut.
inline QString plainMenuText(QString text) {
    return text.replace('&', "&&").simplified();
}

} // namespace stallscope::ui
