#pragma once

#include "ui/charts/plot.h"

namespace stallscope::ui {

constexpr double dotSize = 13;

/// The labels, and the veil that dims a stale plot.
void paintForeground(QPainter& painter, const PlotContent& content, QSize size);

/// What a `Plot` of this size would show, drawn without a widget and always as vectors.
Picture pictureOf(const PlotContent& content, QSize size, std::optional<double> timeCursor = {});

} // namespace stallscope::ui
