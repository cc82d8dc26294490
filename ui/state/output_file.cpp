#include "ui/state/output_file.h"

#include "core/base/input_error.h"

#include <QFileInfo>

namespace stallscope::ui {

OutputFile::OutputFile(const QString& path) : file_(path) {
    // The new file would take the very place of a device or a pipe.
    if (const QFileInfo old(path); old.exists() && !old.isFile()) {
        throw InputError(path.toStdString(),
                         "cannot be saved: it is a folder, a device or a pipe, and not a file");
    }
    if (!file_.open(QIODevice::WriteOnly)) {
        throw InputError({}, problem(file_.errorString()));
    }
}

void OutputFile::write(QByteArrayView bytes) {
    if (file_.write(bytes.data(), bytes.size()) != bytes.size()) {
        throw writeFailure();
    }
}

void OutputFile::commit() {
    // Committing alone would overlook a failure to write the last bytes.
    if (!file_.flush()) {
        throw writeFailure();
    }
    if (!file_.commit()) {
        throw std::runtime_error(problem(file_.errorString()));
    }
}

std::string OutputFile::problem(const QString& cause) const {
    return (file_.fileName() + ": cannot be saved: " + cause).toStdString();
}

std::runtime_error OutputFile::writeFailure() const {
    // QFile keeps no cause for a write that succeeds in part, so this is the system's last error.
    return std::runtime_error(problem(qt_error_string()));
}

void saveFile(const QString& path, QByteArrayView bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
}

} // namespace stallscope::ui
