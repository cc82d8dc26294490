#pragma once

#include <QSaveFile>

class QWidget;

namespace stallscope::ui {

/// Replaces a file only once the new one is complete. Errors name the file and the cause.
class OutputFile {
public:
    /// Throws InputError where nothing can be written.
    explicit OutputFile(const QString& path);

    /// Both throw std::runtime_error, as when the disk is full.
    void write(QByteArrayView bytes);
    void commit();

private:
    std::string problem() const;

    QSaveFile file_;
};

struct FileType {
    QString name; ///< "PNG pictures"
    QString suffix;
};

/// Asks where to save, and offers a file name made from `title` in the folder last used. Empty when the user
/// cancels.
QString askWhereToSave(QWidget* parent, const QString& title, const FileType& type);

} // namespace stallscope::ui
