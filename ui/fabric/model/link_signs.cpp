#include "ui/fabric/model/link_signs.h"

#include "ui/theme/magnification.h"
#include "ui/theme/theme.h"

#include <algorithm>

namespace stallscope::ui {
namespace {

void addPauseBars(std::vector<Shape>& shapes, QPointF place, QPointF along) {
    const QPointF across(-along.y() * 5, along.x() * 5);
    shapes.push_back({{place - along * 5, place + along * 5}, magnified(11), 0, currentTheme().canvas});
    for (const double offset : {-2.5, 2.5}) {
        const QPointF middle = place + along * offset;
        shapes.push_back({{middle - across, middle + across}, magnified(2.2), 0, currentTheme().text});
    }
}

/// A slanted line that is as thick as it is long.
void addDiamond(std::vector<Shape>& shapes, QPointF place, double reach, const QColor& color) {
    const QLineF axis(place - QPointF(reach, reach) / 2, place + QPointF(reach, reach) / 2);
    shapes.push_back({axis, axis.length(), 0, color});
}

} // namespace

void addCross(std::vector<Shape>& shapes, QPointF place, double reach, double width, const QColor& color) {
    for (const QPointF arm : {QPointF(reach, reach), QPointF(reach, -reach)}) {
        shapes.push_back({{place - arm, place + arm}, width, 0, color});
    }
}

void LinkSigns::absorb(const LinkSigns& other) {
    paused = paused || other.paused;
    marks = marks || other.marks;
    drops = drops || other.drops;
    replays = replays || other.replays;
}

void addSigns(std::vector<Shape>& shapes, const QLineF& line, double from, LinkSigns signs) {
    const Theme& theme = currentTheme();
    const QLineF unit = line.unitVector();
    const QPointF along(unit.dx(), unit.dy());
    const QPointF step = along * std::min(magnified(17), line.length() * 0.45);
    QPointF place = line.pointAt(from);
    if (signs.paused) {
        addPauseBars(shapes, place, along * magnified(1));
        place += step;
    }
    if (signs.marks) {
        addDiamond(shapes, place, magnified(7), theme.text);
        addDiamond(shapes, place, magnified(4), theme.canvas);
        place += step;
    }
    if (signs.replays) {
        for (const auto& [radius, color] :
             {std::pair(7.5, theme.canvas), std::pair(6.0, theme.loss), std::pair(3.2, theme.canvas)}) {
            const QPointF reach(magnified(radius), 0);
            shapes.push_back({{place - reach, place + reach}, 2 * reach.x(), reach.x(), color});
        }
        place += step;
    }
    if (signs.drops) {
        addCross(shapes, place, magnified(6.2), magnified(6.5), theme.canvas);
        addCross(shapes, place, magnified(5), magnified(3), theme.error);
    }
}

} // namespace stallscope::ui
