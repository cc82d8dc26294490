#pragma once

#include <QSizeF>
#include <QString>

#include <vector>

class QTextDocument;

namespace stallscope::ui {

struct PdfAttachment {
    QString name;
    QByteArray json;
};

/// An A4 page between its margins, in the screen's pixels, so that charts are drawn as they are in the
/// window.
QSizeF printableSize();

/// Positions in a document, both included.
struct TextRange {
    int first = 0;
    int last = 0;
};

/// Moves each range that a page break would divide to the next page, unless it is longer than a page. The
/// ranges are in order. QTextDocument itself has no way to keep a heading with its text.
void keepOnOnePage(QTextDocument& document, const std::vector<TextRange>& ranges);

/// With numbered pages. Where a page ends inside one of the `listings`, its footer is a comment, so that both
/// can be copied at once.
QByteArray printToPdf(const QTextDocument& document, const QString& title,
                      const std::vector<TextRange>& listings, const std::vector<PdfAttachment>& attachments);

} // namespace stallscope::ui
