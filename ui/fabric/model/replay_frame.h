#pragma once

#include "ui/state/packets/packet_check.h"

#include <memory>

namespace stallscope::ui {

/// Places queue depths on the theme's load scale: at 1 lies the least that counts as a queue, and each
/// further 1 multiplies the depth by the same power of two, which keeps the legend's figures round.
class DepthScale {
public:
    /// In bytes, as are all depths.
    explicit DepthScale(double deepest);

    double heatOf(double depth) const;
    double depthAt(double heat) const;

private:
    double factor_ = 2;
};

/// One frame of a check's recording, which it keeps alive.
struct ReplayFrame {
    std::shared_ptr<const FinishedCheck> check;
    std::size_t place = 0; ///< in `Recording::frames`

    const Frame& frame() const { return check->recording().frames[place]; }
    /// By LinkId, on the load scale, in the worse direction. With no queue it is the share of time spent
    /// sending.
    std::vector<float> heatOfLinks() const;

    bool operator==(const ReplayFrame&) const = default;
};

} // namespace stallscope::ui
