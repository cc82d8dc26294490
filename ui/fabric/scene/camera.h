#pragma once

#include <algorithm>

namespace stallscope::ui {

/// The part of the fabric in view. It zooms sideways only: a Clos is wide and never more than four rows tall.
class Camera {
public:
    double zoom() const { return zoom_; }
    /// How far the view has been panned, from 0 at the left end to 1 at the right.
    double travel() const { return zoom_ > 1 ? left_ / (1 - 1 / zoom_) : 0; }

    /// Keeps what is at `anchor`, a share of the view's width, in its place.
    void zoomBy(double factor, double anchor, double maxZoom) {
        const double held = left_ + anchor / zoom_;
        zoom_ = std::clamp(zoom_ * factor, 1.0, maxZoom);
        moveTo(held - anchor / zoom_);
    }
    /// By a share of the view's width.
    void panBy(double share) { moveTo(left_ + share / zoom_); }
    void reveal(double position) {
        if (position < left_ || position > left_ + 1 / zoom_) {
            moveTo(position - 0.5 / zoom_);
        }
    }

private:
    void moveTo(double left) { left_ = std::clamp(left, 0.0, 1 - 1 / zoom_); }

    double zoom_ = 1;
    double left_ = 0; ///< the position at the left edge, from 0 to 1
};

} // namespace stallscope::ui
