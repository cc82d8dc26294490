#include "ui/tabs/slow_event/lanes.h"

#include "ui/plot/axis.h"
#include "ui/plot/plot_labels.h"
#include "ui/theme/theme.h"

#include <QPainter>

namespace stallscope::ui {

Lanes::Lanes(const QString& name) : Chart(name) {
    setObjectName(name);
    setFont(plotFont());
    setMinimumHeight(90);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
}

void Lanes::setContent(LanesContent content) {
    content_ = std::move(content);
    update();
}

void Lanes::paintEvent(QPaintEvent* /*event*/) {
    if (content_.lanes.isEmpty()) {
        return;
    }
    const double line = fontMetrics().height();
    const double labels = fontMetrics().horizontalAdvance(content_.lanes.back()) + 8;
    const QRectF area(labels, line + 4, width() - labels - 2, height() - 2 * line - 10);
    const double pitch = area.height() / static_cast<double>(content_.lanes.size());

    QPainter painter(this);
    painter.setOpacity(isEnabled() ? 1 : staleOpacity);
    painter.setPen(currentTheme().mutedText);
    paintKey(painter, area);
    paintAxis(painter, area);
    const auto labelEvery = static_cast<int>(std::ceil(line * 0.85 / pitch));
    for (int lane = 0; lane < content_.lanes.size(); lane += labelEvery) {
        painter.drawText(QRectF(0, area.top() + pitch * lane, labels, pitch),
                         Qt::AlignVCenter | Qt::TextDontClip, content_.lanes[lane]);
    }

    const double scale = area.width() / content_.length;
    for (const LanesContent::Bar& bar : content_.bars) {
        const double thickness = std::max(2.0, pitch * 0.72);
        const double span = (bar.end - bar.start) * scale;
        painter.fillRect(QRectF(area.left() + bar.start * scale,
                                area.top() + pitch * (bar.lane + 0.5) - thickness / 2,
                                std::max(span > 4 ? span - 1 : span, 1.0), thickness) &
                             area,
                         bar.color);
    }
}

void Lanes::paintKey(QPainter& painter, const QRectF& area) const {
    double x = area.left();
    const double line = fontMetrics().height();
    for (const LanesContent::KeyEntry& entry : content_.key) {
        painter.fillRect(QRectF(x, line / 2 - 5, 10, 10), entry.color);
        painter.drawText(QPointF(x + 14, fontMetrics().ascent()), entry.name);
        x += 26 + fontMetrics().horizontalAdvance(entry.name);
    }
}

void Lanes::paintAxis(QPainter& painter, const QRectF& area) const {
    const Axis axis = linearAxis(0, content_.length, Quantity::Time, tr("time"), 6);
    const double baseline = area.bottom() + 5 + fontMetrics().ascent();
    painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), currentTheme().mutedText);
    const double titleLeft = area.right() - fontMetrics().horizontalAdvance(axis.title);
    painter.drawText(QPointF(titleLeft, baseline), axis.title);
    for (const Tick& tick : axis.ticks) {
        const double x = area.left() + tick.value / content_.length * area.width();
        const double half = fontMetrics().horizontalAdvance(tick.label) / 2.0;
        painter.fillRect(QRectF(x, area.bottom(), 1, 4), currentTheme().mutedText);
        if (x + half + 8 < titleLeft) {
            painter.drawText(QPointF(x - half, baseline), tick.label);
        }
    }
}

} // namespace stallscope::ui
