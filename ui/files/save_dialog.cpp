#include "ui/files/save_dialog.h"

#include "ui/state/output_file.h"
#include "ui/widgets/notice_board.h"

#include <QFileDialog>
#include <QRegularExpression>

namespace stallscope::ui {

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

QString offerToSave(QWidget& source, const QString& title, const FileType& type, const QByteArray& bytes) {
    QString path = askWhereToSave(source.window(), title, type);
    try {
        if (!path.isEmpty()) {
            saveFile(path, bytes);
        }
    } catch (const std::runtime_error& error) {
        path.clear();
        if (NoticeBoard* board = NoticeBoard::of(source)) {
            board->showProblem(QString::fromUtf8(error.what()));
        }
    }
    return path;
}

} // namespace stallscope::ui
