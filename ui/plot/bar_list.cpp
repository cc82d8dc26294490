#include "ui/plot/bar_list.h"

#include "ui/plot/chart_text.h"
#include "ui/state/qt_text.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stallscope::ui {
namespace {

constexpr double cellGap = 14;
constexpr double narrowestBars = 110;

QFont rowFont(bool strong) {
    return scaledFont(0.95, strong ? QFont::DemiBold : QFont::Normal);
}

} // namespace

BarList::BarList(const QString& name) : Chart(name) {
    setObjectName(name);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
}

void BarList::setContent(BarListContent content) {
    if (content == content_) {
        return;
    }
    content_ = std::move(content);
    low_ = 0;
    high_ = 0;
    QStringList lines{content_.headings.join(", ")};
    for (const BarListContent::Row& row : content_.rows) {
        const std::pair<double, double> reach = row.interval.value_or(std::pair(row.from, row.to));
        low_ = std::min({low_, row.from, row.to, reach.first});
        high_ = std::max({high_, row.from, row.to, reach.second});
        lines << row.cells.join(", ");
    }
    setAccessibleDescription(lines.join(". "));
    update();
}

double BarList::tallestRow() {
    return QFontMetrics(rowFont(false)).height() + qRound(magnified(8));
}

double BarList::rowHeight() const {
    return std::min(tallestRow(), height() / static_cast<double>(content_.rows.size() + 1));
}

std::vector<double> BarList::columnWidths() const {
    const QFontMetricsF plain(rowFont(false));
    const QFontMetricsF strong(rowFont(true));
    std::vector<double> widths;
    for (qsizetype column = 0; column < content_.headings.size(); ++column) {
        double widest = strong.horizontalAdvance(content_.headings[column]);
        for (const BarListContent::Row& row : content_.rows) {
            widest =
                std::max(widest, (row.isSum ? strong : plain).horizontalAdvance(row.cells.value(column)));
        }
        widths.push_back(std::ceil(widest) + cellGap);
    }
    const auto spare = [&] { return width() - std::reduce(widths.begin(), widths.end()); };
    // The widest texts give way first, and the tooltip has them in full.
    while (spare() < narrowestBars && std::ranges::max(widths) > cellGap) {
        *std::ranges::max_element(widths) -= 4;
    }
    widths.insert(widths.begin() + 1, spare());
    return widths;
}

bool BarList::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return Chart::event(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const int row = static_cast<int>(help->y() / rowHeight()) - 1;
    const QString text = row >= 0 && row < std::ssize(content_.rows) ? content_.rows[row].tooltip : QString();
    QToolTip::showText(help->globalPos(), text.isEmpty() ? text : plainTooltip(text), this);
    return true;
}

void BarList::paintEvent(QPaintEvent* /*event*/) {
    const Theme& theme = currentTheme();
    QPainter painter(this);
    painter.fillRect(rect(), theme.canvas);
    if (content_.headings.isEmpty()) {
        return;
    }
    const std::vector<double> widths = columnWidths();
    QRectF line(0, 0, width(), rowHeight());
    const auto write = [&](QStringList texts, const QString& overBars) {
        texts.insert(1, overBars);
        double left = 0;
        for (qsizetype column = 0; column < texts.size(); left += widths[column++]) {
            const QRectF cell(left + cellGap / 2, line.top(), widths[column] - cellGap, line.height());
            painter.drawText(
                cell, Qt::AlignVCenter | Qt::TextDontClip | (column < 2 ? Qt::AlignLeft : Qt::AlignRight),
                QFontMetricsF(painter.font()).elidedText(texts[column], Qt::ElideRight, cell.width() + 2));
        }
    };
    painter.setFont(rowFont(true));
    painter.setPen(theme.text);
    write(content_.headings, content_.barHeading);
    for (const BarListContent::Row& row : content_.rows) {
        line.translate(0, line.height());
        const bool isRuled = row.isSum || &row == &content_.rows.front();
        painter.fillRect(QRectF(0, std::round(line.top()), width(), 1),
                         blend(theme.canvas, theme.border, isRuled ? 1 : 0.35));
        painter.setFont(rowFont(row.isSum));
        painter.setPen(row.isMuted ? theme.mutedText : theme.text);
        write(row.cells, {});
        paintBar(painter, row, {widths[0] + cellGap / 2, line.top(), widths[1] - cellGap, line.height()});
    }
    if (content_.stale) {
        paintStaleOverlay(painter, rect());
    }
}

void BarList::paintBar(QPainter& painter, const BarListContent::Row& row, const QRectF& place) const {
    const Theme& theme = currentTheme();
    const auto x = [&](double value) {
        return std::round(place.left() +
                          (high_ > low_ ? (value - low_) / (high_ - low_) * place.width() : 0));
    };
    const double middle = std::round(place.center().y());
    const double half = std::round(place.height() * 0.3);
    painter.fillRect(QRectF(x(0), place.top(), 1, place.height()), theme.mutedText);
    if (row.from != row.to) {
        painter.fillRect(QRectF(x(std::min(row.from, row.to)), middle - half,
                                std::max(1.0, std::abs(x(row.to) - x(row.from))), 2 * half + 1),
                         row.color);
    }
    if (row.interval) {
        const double left = x(row.interval->first);
        const double right = x(row.interval->second);
        painter.fillRect(QRectF(left, middle, right - left, 1), theme.text);
        for (const double end : {left, right}) {
            painter.fillRect(QRectF(end, middle - 4, 1, 9), theme.text);
        }
    }
}

} // namespace stallscope::ui
