#include "ui/fabric/model/replay_frame.h"

#include "ui/state/packets/replay_text.h"

#include <algorithm>
#include <cmath>

namespace stallscope::ui {
namespace {

/// A few packets wait at any busy port.
constexpr double minQueue = kibibytes(16).asDouble();
constexpr double topHeat = 4;
/// Enough to lift a link that carries anything out of the idle grey.
constexpr double trickleHeat = 0.01;

} // namespace

DepthScale::DepthScale(double deepest) {
    while (depthAt(topHeat) < deepest) {
        factor_ *= 2;
    }
}

double DepthScale::heatOf(double depth) const {
    return depth > minQueue ? 1 + std::log(depth / minQueue) / std::log(factor_) : 0;
}

double DepthScale::depthAt(double heat) const {
    return minQueue * std::pow(factor_, heat - 1);
}

std::vector<float> ReplayFrame::heatOfLinks() const {
    const DepthScale scale(check->summary.deepestQueue);
    const std::span<const Link> links = check->fabric().links();
    std::vector<float> heat(links.size());
    for (const PortSample& sample : frame().ports) {
        const LinkId link = linkOf(sample.id);
        const double busy = rateInFrame(check->recording(), sample.sent).gbps / links[link].rate.gbps;
        const double own = std::max(scale.heatOf(sample.queued), std::clamp(busy, trickleHeat, 1.0));
        heat[link] = std::max(heat[link], static_cast<float>(own));
    }
    return heat;
}

} // namespace stallscope::ui
