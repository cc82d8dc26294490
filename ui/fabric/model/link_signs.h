#pragma once

#include "ui/fabric/scene/scene.h"

namespace stallscope::ui {

/// What is happening on a link, or on any link of a bundle.
struct LinkSigns {
    bool paused = false;
    bool marks = false;
    bool drops = false;
    bool replays = false;

    void absorb(const LinkSigns& other);
};

/// Two bars across the line for a pause, a diamond for ECN marks, a ring for link retry and a cross for
/// drops. They stand in a row, from a share of the line's length on.
void addSigns(std::vector<Shape>& shapes, const QLineF& line, double from, LinkSigns signs);

void addCross(std::vector<Shape>& shapes, QPointF place, double reach, double width, const QColor& color);

} // namespace stallscope::ui
