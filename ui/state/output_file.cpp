#include "ui/state/output_file.h"

#include "core/base/input_error.h"

#include <QFileDialog>
#include <QRegularExpression>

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

QString askWhereToSave(QWidget* parent, const QString& title, const FileType& type) {
    constexpr qsizetype longestName = 60;
    const QStringList words =
        title.toLower().split(QRegularExpression(R"([^\p{L}\p{N}]+)"), Qt::SkipEmptyParts);
    QFileDialog dialog(parent, QFileDialog::tr("Export as %1").arg(type.suffix.toUpper()), {},
                       QString("%1 (*.%2)").arg(type.name, type.suffix));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(type.suffix);
    dialog.selectFile(words.join('-').right(longestName) + '.' + type.suffix);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

} // namespace stallscope::ui
