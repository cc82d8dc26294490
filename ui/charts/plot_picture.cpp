#include "ui/charts/plot_picture.h"

#include "ui/charts/chart_text.h"
#include "ui/charts/plot_labels.h"
#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <QPainter>

namespace stallscope::ui {
namespace {

void paintSeries(QPainter& painter, const Series& series, const PlotContent& content, const QRectF& area) {
    QPolygonF points;
    for (const QPointF& point : series.points) {
        points << QPointF(area.left() + content.x.shareOf(point.x()) * area.width(),
                          area.bottom() - content.y.shareOf(point.y()) * area.height());
    }
    painter.setBrush(series.color);
    if (series.style == Series::Style::Dots) {
        painter.setPen(QPen(currentTheme().canvas, 2));
        for (const QPointF& point : points) {
            if (area.adjusted(-0.5, -0.5, 0.5, 0.5).contains(point)) {
                painter.drawEllipse(point, magnified(dotSize) / 2, magnified(dotSize) / 2);
            }
        }
        return;
    }
    painter.save();
    painter.setClipRect(area.adjusted(0, -1, 0, 1), Qt::IntersectClip);
    if (series.style != Series::Style::Area) {
        painter.setPen(penOf(series));
        painter.drawPolyline(points);
    } else if (!points.isEmpty()) {
        points << QPointF(points.back().x(), area.bottom()) << QPointF(points.front().x(), area.bottom());
        painter.setPen(Qt::NoPen);
        painter.drawPolygon(points);
    }
    painter.restore();
}

} // namespace

Picture pictureOf(const PlotContent& content, QSize size, std::optional<double> timeCursor) {
    const auto paint = [content, size, timeCursor](QPainter& painter) {
        painter.setRenderHint(QPainter::Antialiasing);
        paintGrid(painter, content, size);
        for (const Series& series : content.series) {
            paintSeries(painter, series, content, plotArea(size));
        }
        paintForeground(painter, content, size);
        if (timeCursor) {
            paintTimeCursor(painter, content, size, *timeCursor);
        }
    };
    return {content.title, size, paint};
}

void paintForeground(QPainter& painter, const PlotContent& content, QSize size) {
    paintLabels(painter, content, size);
    if (content.stale) {
        paintStaleVeil(painter, QRect({}, size));
    }
}

} // namespace stallscope::ui
