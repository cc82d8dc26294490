#include "ui/files/review_files.h"

#include "core/formats/bill_formats.h"
#include "core/formats/shortlist_file.h"
#include "ui/files/preferences.h"
#include "ui/files/save_dialog.h"
#include "ui/widgets/keyboard_focus.h"
#include "ui/widgets/notice_board.h"

#include <QDir>
#include <QFileInfo>

namespace stallscope::ui {
namespace {

QString saveAndSaySo(QWidget& source, const QString& title, const FileType& type, const std::string& text) {
    QString path = offerToSave(source, title, type, QByteArray::fromStdString(text));
    if (NoticeBoard* board = NoticeBoard::of(source); board != nullptr && !path.isEmpty()) {
        board->showNews(QObject::tr("Saved %1").arg(QDir::toNativeSeparators(path)));
    }
    return path;
}

} // namespace

bool offerToSaveShortlist(QWidget& source, OpenShortlist& shortlist) {
    finishTyping();
    const QString title = QFileInfo(shortlist.filePath()).completeBaseName();
    const QString path =
        saveAndSaySo(source, title.isEmpty() ? QObject::tr("shortlist") : title,
                     {QObject::tr("Shortlists"), "json"}, shortlistToJson(shortlist.value()));
    if (!path.isEmpty()) {
        shortlist.open(shortlist.value(), QFileInfo(path).absoluteFilePath());
        rememberFile(shortlist.filePath());
    }
    return !path.isEmpty();
}

void offerToSaveBill(QWidget& source, const Document& document) {
    finishTyping();
    saveAndSaySo(source, QObject::tr("bill of materials"), {QObject::tr("Tables"), "csv"},
                 billToCsv(billOf(document.scenario())));
}

} // namespace stallscope::ui
