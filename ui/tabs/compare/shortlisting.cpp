#include "ui/tabs/compare/shortlisting.h"

#include "core/base/input_error.h"
#include "ui/state/qt_text.h"
#include "ui/widgets/notice_board.h"

namespace stallscope::ui {

void shortlistDesigns(Workspace& workspace, const QWidget& source, std::span<const Scenario> designs,
                      Announce announce) {
    OpenShortlist& open = workspace.document.shortlist();
    Shortlist next = open.value();
    if (next.designs.empty()) {
        next.requirements.job = workspace.selection.job();
    }
    QString news;
    try {
        for (const Scenario& design : designs) {
            if (const std::optional<std::size_t> known = next.find(design)) {
                news = QObject::tr("That is already design %1 of the shortlist.").arg(*known + 1);
            } else {
                next.add(design, design.fabric.custom ? design.name : "");
                news = announce == Announce::Everything
                           ? QObject::tr("Added to the shortlist as design %1.").arg(next.designs.size())
                           : QString();
            }
        }
        open.edit(std::move(next), QObject::tr("adding to the shortlist"));
    } catch (const InputError& error) {
        news = QObject::tr("Not added: %1. Remove one first.").arg(toQString(error.what()));
    }
    if (NoticeBoard* board = NoticeBoard::of(source); board != nullptr && !news.isEmpty()) {
        board->showNews(news);
    }
}

} // namespace stallscope::ui
