#pragma once

#include <QByteArray>
#include <QString>

#include <functional>
#include <memory>
#include <vector>

class QPainter;

namespace stallscope::ui {

/// A band across the page that is never split: a line of text, a line of a table, a row of pictures. Lengths
/// are in the screen's pixels, so that charts are drawn as they are in the window.
struct Strip {
    double height = 0;
    /// From the band's top left corner.
    std::function<void(QPainter&)> paint;
    /// Dropped at the top of a page.
    double gapAbove = 0;
    /// On one page with the next, unless together they are longer than a page.
    bool staysWithNext = false;
    /// Goes before it at the top of a page, as a table's head does.
    std::shared_ptr<const Strip> head;
    /// Part of a scenario file. Where that runs on, the footer is a comment, so that both can be copied at
    /// once.
    bool isCode = false;
};

struct PdfAttachment {
    QString name;
    QByteArray json;
};

/// Between the margins.
double pageWidth();

/// Breaks strips into numbered A4 pages.
QByteArray toPdf(const std::vector<Strip>& strips, const QString& title,
                 const std::vector<PdfAttachment>& attachments);

} // namespace stallscope::ui
