#pragma once

#include "ui/plot/plot.h"

#include <QPen>

/// Everything in a chart but its series.
namespace stallscope::ui {

QFont plotFont();
QPen penOf(const Series& series);
/// Depends on the size alone, so that the plot holds still while its labels change.
QRectF plotArea(QSizeF size);

void paintGrid(QPainter& painter, const PlotContent& content, QSizeF size);
void paintTimeCursor(QPainter& painter, const PlotContent& content, QSizeF size, double x);
void paintLabels(QPainter& painter, const PlotContent& content, QSizeF size);

/// Moves labels, given in order by their wanted centres, sideways until none overlaps another or passes
/// the ends. Returns their left edges.
std::vector<double> spreadLabels(const std::vector<double>& centres, const std::vector<double>& widths,
                                 double left, double right);

} // namespace stallscope::ui
