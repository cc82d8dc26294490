#include "ui/tabs/sweep/contour.h"

#include <algorithm>
#include <array>

namespace stallscope::ui {
namespace {

struct SquareCorner {
    QPointF place;
    /// Less the level.
    double height = 0;
};

/// The corners go round the square.
void crossSquare(const std::array<SquareCorner, 4>& corners, std::vector<QLineF>& lines) {
    std::vector<QPointF> crossings;
    double sum = 0;
    for (std::size_t side = 0; side < corners.size(); ++side) {
        const SquareCorner& from = corners.at(side);
        const SquareCorner& to = corners.at((side + 1) % corners.size());
        sum += from.height;
        if ((from.height > 0) != (to.height > 0)) {
            crossings.push_back(from.place +
                                (to.place - from.place) * from.height / (from.height - to.height));
        }
    }
    // In a saddle, the lines cut off the two corners that are on the other side than the centre.
    if (crossings.size() == 4 && (sum > 0) != (corners[0].height > 0)) {
        std::rotate(crossings.begin(), crossings.begin() + 1, crossings.end());
    }
    for (std::size_t at = 0; at < crossings.size(); at += 2) {
        lines.emplace_back(crossings[at], crossings[at + 1]);
    }
}

} // namespace

std::vector<QLineF> traceContour(std::span<const std::optional<double>> heights, std::span<const double> xs,
                                 std::span<const double> ys, double level) {
    std::vector<QLineF> lines;
    for (std::size_t row = 0; row + 1 < ys.size(); ++row) {
        for (std::size_t column = 0; column + 1 < xs.size(); ++column) {
            bool isWhole = true;
            const auto corner = [&](std::size_t x, std::size_t y) {
                const std::optional<double>& height = heights[y * xs.size() + x];
                isWhole = isWhole && height;
                return SquareCorner{{xs[x], ys[y]}, height.value_or(0) - level};
            };
            const std::array corners{corner(column, row), corner(column + 1, row),
                                     corner(column + 1, row + 1), corner(column, row + 1)};
            if (isWhole) {
                crossSquare(corners, lines);
            }
        }
    }
    return lines;
}

} // namespace stallscope::ui
