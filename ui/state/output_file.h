#pragma once

#include <QSaveFile>

#include <stdexcept>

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
    std::string problem(const QString& cause) const;
    std::runtime_error writeFailure() const;

    QSaveFile file_;
};

/// All at once. Throws as `OutputFile` does.
void saveFile(const QString& path, QByteArrayView bytes);

} // namespace stallscope::ui
