#pragma once

#include <QString>

class QWidget;

namespace stallscope::ui {

struct FileType {
    QString name; ///< "PNG pictures"
    QString suffix;
};

/// Asks where to save, and offers a file name made from `title` in the folder last used. Empty when the user
/// cancels.
QString askWhereToSave(QWidget* parent, const QString& title, const FileType& type);

/// Asks, and then saves. A problem goes to the notice board of the window around `source`. Gives the path, or
/// nothing where no file was written.
QString offerToSave(QWidget& source, const QString& title, const FileType& type, const QByteArray& bytes);

} // namespace stallscope::ui
