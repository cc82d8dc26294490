#pragma once

#include "ui/fabric/scene.h"

namespace stallscope::ui {

/// What is happening on a link, or on any link of a bundle.
struct LinkSigns {
    bool paused = false;
    bool marks = false;
    bool drops = false;

    void absorb(const LinkSigns& other);
};

/// Two bars across the line for a pause, a diamond for ECN marks and a cross for drops. A lone sign stands a
/// third of the way along, and the others further on.
void addSigns(std::vector<Shape>& shapes, const QLineF& line, LinkSigns signs);
/// The share of a line at which a lone sign stands.
constexpr double firstSignAt = 0.35;

} // namespace stallscope::ui
