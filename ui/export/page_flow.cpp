#include "ui/export/page_flow.h"

#include "core/base/version.h"
#include "ui/export/typesetter.h"
#include "ui/plot/picture.h"
#include "ui/state/qt_text.h"
#include "ui/theme/theme.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>

#include <span>

namespace stallscope::ui {
namespace {

// In points.
constexpr QSizeF a4(595, 842);
constexpr QMarginsF pageMargins(52, 50, 52, 62);
constexpr double footerDrop = 30;
/// What the window's font comes to on paper.
constexpr double printedFontSize = 8;

double paperScale() {
    return printedFontSize / scaledFont(1).pointSizeF();
}

double fromPoints(double points) {
    return points / 72 * pictureDpi() / paperScale();
}

double pageHeight() {
    return fromPoints(a4.shrunkBy(pageMargins).height());
}

struct PlacedStrip {
    const Strip* strip = nullptr;
    double top = 0;
};

using Page = std::vector<PlacedStrip>;

/// Of the first strip and those that it stays with.
double heightTogether(std::span<const Strip> strips) {
    double height = -strips.front().gapAbove;
    for (const Strip& strip : strips) {
        height += strip.gapAbove + strip.height;
        if (!strip.staysWithNext) {
            break;
        }
    }
    return height;
}

std::vector<Page> breakIntoPages(std::span<const Strip> strips) {
    std::vector<Page> pages(1);
    double used = 0;
    const auto place = [&](const Strip& strip) {
        used += pages.back().empty() ? 0 : strip.gapAbove;
        pages.back().push_back({&strip, used});
        used += strip.height;
    };
    for (std::size_t at = 0; at < strips.size(); ++at) {
        const Strip& strip = strips[at];
        const bool leads = at == 0 || !strips[at - 1].staysWithNext;
        const double together = leads ? heightTogether(strips.subspan(at)) : strip.height;
        const double needed = together <= pageHeight() ? together : strip.height;
        if (!pages.back().empty() && used + strip.gapAbove + needed > pageHeight()) {
            pages.emplace_back();
            used = 0;
            if (strip.head) {
                place(*strip.head);
            }
        }
        place(strip);
    }
    return pages;
}

void paintFooter(QPainter& painter, const QString& title, const QString& number, bool asComment) {
    const QFont font = fontOf(TextStyle::Note);
    const QFontMetricsF metrics(font);
    const double baseline = pageHeight() + fromPoints(footerDrop);
    painter.setFont(font);
    painter.setPen(currentTheme().mutedText);
    const QString right = asComment ? "// " + number : number;
    painter.drawText(QPointF(pageWidth() - metrics.horizontalAdvance(right), baseline), right);
    if (!asComment) {
        painter.drawText(QPointF(0, baseline),
                         metrics.elidedText(title.simplified(), Qt::ElideRight, 0.8 * pageWidth()));
    }
}

} // namespace

double pageWidth() {
    return std::floor(fromPoints(a4.shrunkBy(pageMargins).width()));
}

QByteArray toPdf(const std::vector<Strip>& strips, const QString& title,
                 const std::vector<PdfAttachment>& attachments) {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&buffer);
    pdf.setTitle(title);
    pdf.setCreator("Stallscope " + toQString(productVersion()));
    pdf.setResolution(pictureDpi());
    pdf.setPageLayout({QPageSize(QPageSize::A4), QPageLayout::Portrait, {}});
    for (const PdfAttachment& attachment : attachments) {
        pdf.addFileAttachment(attachment.name, attachment.json, "application/json");
    }
    QPainter painter(&pdf);
    painter.scale(paperScale(), paperScale());
    painter.translate(fromPoints(pageMargins.left()), fromPoints(pageMargins.top()));
    const std::vector<Page> pages = breakIntoPages(strips);
    for (std::size_t page = 0; page < pages.size(); ++page) {
        if (page > 0) {
            pdf.newPage();
        }
        for (const PlacedStrip& placed : pages[page]) {
            painter.save();
            painter.translate(0, placed.top);
            placed.strip->paint(painter);
            painter.restore();
        }
        paintFooter(painter, title, QObject::tr("Page %1 of %2").arg(page + 1).arg(pages.size()),
                    page + 1 < pages.size() && pages[page + 1].front().strip->isCode);
    }
    painter.end();
    return buffer.data();
}

} // namespace stallscope::ui
