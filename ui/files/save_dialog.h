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

} // namespace stallscope::ui
