#pragma once

#include <QLineF>

#include <optional>
#include <span>
#include <vector>

namespace stallscope::ui {

/// Where a grid of heights, given row by row, crosses `level`, by marching squares. `xs` and `ys` place its
/// columns and rows. A square with an unset corner is left out.
std::vector<QLineF> traceContour(std::span<const std::optional<double>> heights, std::span<const double> xs,
                                 std::span<const double> ys, double level);

} // namespace stallscope::ui
