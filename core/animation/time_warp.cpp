#include "core/animation/time_warp.h"

#include <algorithm>

namespace stallscope {

Seconds TimeWarp::timeAt(Seconds position) const {
    const auto next = std::ranges::upper_bound(knots_, position, {}, &Knot::position);
    if (next == knots_.begin() || next == knots_.end()) {
        return (next == knots_.begin() ? knots_.front() : knots_.back()).time;
    }
    const Knot& last = *(next - 1);
    return last.time +
           (next->time - last.time) * ((position - last.position) / (next->position - last.position));
}

Seconds TimeWarp::positionOf(Seconds time) const {
    const auto next = std::ranges::lower_bound(knots_, time, {}, &Knot::time);
    if (next == knots_.begin() || next == knots_.end()) {
        return (next == knots_.begin() ? knots_.front() : knots_.back()).position;
    }
    const Knot& last = *(next - 1);
    return last.position + (next->position - last.position) * ((time - last.time) / (next->time - last.time));
}

double TimeWarp::slowdownAt(Seconds position) const {
    const auto next = std::ranges::upper_bound(knots_, position, {}, &Knot::position);
    if (next == knots_.begin() || next == knots_.end() || next->time == (next - 1)->time) {
        return 0;
    }
    return (next->position - (next - 1)->position) / (next->time - (next - 1)->time);
}

} // namespace stallscope
