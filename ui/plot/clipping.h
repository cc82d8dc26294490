#pragma once

#include "ui/plot/plot.h"

#include <QLineF>
#include <QRectF>

namespace stallscope::ui {

/// QSvgGenerator of Qt 6.4 ignores a painter's clip, so pictures clip their geometry instead.

/// The part of a line that lies in an area, edges included. Unset where none does.
std::optional<QLineF> clippedLine(const QLineF& line, const QRectF& area);

/// With no point outside the axes. A line that leaves them and comes back becomes two series. An area must be
/// made of steps or bars.
PlotContent clippedToAxes(PlotContent content);

} // namespace stallscope::ui
