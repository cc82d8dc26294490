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
        throw InputError({}, problem());
    }
}

void OutputFile::write(QByteArrayView bytes) {
    if (file_.write(bytes.data(), bytes.size()) != bytes.size()) {
        throw std::runtime_error(problem());
    }
}

void OutputFile::commit() {
    // Committing alone would overlook a failure to write the last bytes.
    if (!file_.flush() || !file_.commit()) {
        throw std::runtime_error(problem());
    }
}

std::string OutputFile::problem() const {
    return (file_.fileName() + ": cannot be saved: " + file_.errorString()).toStdString();
}

void saveFile(const QString& path, QByteArrayView bytes) {
    OutputFile file(path);
    file.write(bytes);
    file.commit();
}

} // namespace stallscope::ui
