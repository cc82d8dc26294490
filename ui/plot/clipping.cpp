#include "ui/plot/clipping.h"

#include <algorithm>

namespace stallscope::ui {
namespace {

QPointF clampedTo(QPointF point, const QRectF& area) {
    return {std::clamp(point.x(), area.left(), area.right()),
            std::clamp(point.y(), area.top(), area.bottom())};
}

bool isInside(QPointF point, const QRectF& area) {
    return point.x() >= area.left() && point.x() <= area.right() && point.y() >= area.top() &&
           point.y() <= area.bottom();
}

/// At least one, which may be empty.
std::vector<QList<QPointF>> piecesInside(const QList<QPointF>& line, const QRectF& area) {
    std::vector<QList<QPointF>> pieces(1);
    for (qsizetype at = 1; at < line.size(); ++at) {
        if (const std::optional<QLineF> part = clippedLine({line[at - 1], line[at]}, area)) {
            if (!isInside(line[at - 1], area) && !pieces.back().isEmpty()) {
                pieces.emplace_back();
            }
            if (pieces.back().isEmpty()) {
                pieces.back() << part->p1();
            }
            pieces.back() << part->p2();
        }
    }
    return pieces;
}

} // namespace

// Liang and Barsky, 1984.
std::optional<QLineF> clippedLine(const QLineF& line, const QRectF& area) {
    double enters = 0;
    double leaves = 1;
    const auto narrow = [&](double start, double change, double low, double high) {
        if (change == 0) {
            leaves = start < low || start > high ? -1 : leaves;
            return;
        }
        enters = std::max(enters, ((change > 0 ? low : high) - start) / change);
        leaves = std::min(leaves, ((change > 0 ? high : low) - start) / change);
    };
    narrow(line.x1(), line.dx(), area.left(), area.right());
    narrow(line.y1(), line.dy(), area.top(), area.bottom());
    if (enters > leaves) {
        return std::nullopt;
    }
    return QLineF(clampedTo(line.pointAt(enters), area), clampedTo(line.pointAt(leaves), area));
}

PlotContent clippedToAxes(PlotContent content) {
    const QRectF axes(QPointF(content.x.low, content.y.low), QPointF(content.x.high, content.y.high));
    std::vector<Series> clipped;
    for (Series& series : content.series) {
        if (series.style == Series::Style::Area) {
            for (QPointF& point : series.points) {
                point = clampedTo(point, axes);
            }
        }
        // Qt Charts itself hides a dot that lies outside.
        if (series.style == Series::Style::Area || series.style == Series::Style::Dots) {
            clipped.push_back(series);
            continue;
        }
        for (const QList<QPointF>& piece : piecesInside(series.points, axes)) {
            // Only the first is named in the key.
            clipped.push_back({series.style, series.color, std::exchange(series.name, {}), piece});
        }
    }
    content.series = std::move(clipped);
    return content;
}

} // namespace stallscope::ui
