#include "core/flow/ring_chain.h"

#include <algorithm>
#include <numeric>

namespace stallscope {
namespace {

constexpr double unreached = -std::numeric_limits<double>::infinity();

} // namespace

void RingChain::prepare(const RingView& ring) {
    ring_ = &ring;
    moves_.resize(ring.nodes());
    const double inside = static_cast<double>(ring.scaleUp.send) + ring.scaleUp.latency;
    lapTime_ = 0;
    for (std::uint32_t node = 0; node < ring.nodes(); ++node) {
        moves_[node] =
            lapTime_ + inside * (ring.hopOf(node) - ring.group->nodeStart[node]) + ring.timings[node].send;
        lapTime_ = moves_[node] + ring.timings[node].latency;
    }
}

double RingChain::finish(std::span<const double> nodeReady, std::span<const RingDelay> delays) {
    placeLandmarks(nodeReady, delays);
    const std::int64_t hops = ring_->hops();
    const std::int64_t lastPhase = ring_->phases - 1;
    double finish = unreached;
    for (const std::uint32_t index : byPhase_) {
        const Point& point = points_[index];
        Landmark& landmark = landmarks_[index];
        const double send = landmark.send;
        const double moved = moves_[point.node];

        // Besides the landmarks: waiting here from the start, and coming here by moves alone.
        const std::int64_t origin = landmark.hop - point.phase + 2 * hops;
        const auto originNode = std::ranges::upper_bound(ring_->group->nodeStart, origin % hops) -
                                ring_->group->nodeStart.begin() - 1;
        const double waited = nodeReady[point.node] + send * static_cast<double>(point.phase + 1);
        const double travelled = nodeReady[originNode] + 2 * lapTime_ + moved - movesUpTo(origin - 1);
        const double sent = std::max({waited, travelled, moved + longestInto(index)}) + point.delay;
        landmark.lead = sent - moved;

        const std::int64_t phasesLeft = lastPhase - point.phase;
        finish = std::max({finish,
                           sent + send * static_cast<double>(phasesLeft) + ring_->timings[point.node].latency,
                           landmark.lead + movesUpTo(landmark.hop + phasesLeft)});
    }
    return finish;
}

void RingChain::placeLandmarks(std::span<const double> nodeReady, std::span<const RingDelay> delays) {
    const std::uint32_t nodes = ring_->nodes();
    const std::uint32_t parts = std::min(nodes, stretches);
    points_.clear();
    for (std::uint32_t part = 0; part < parts; ++part) {
        const std::uint32_t first = nodes * part / parts;
        const std::uint32_t count = nodes * (part + 1) / parts - first;
        const auto timings = ring_->timings.subspan(first, count);
        const auto ready = nodeReady.subspan(first, count);
        const auto slowest =
            first + static_cast<std::uint32_t>(
                        std::ranges::max_element(timings, {}, &ConnectionTiming::send) - timings.begin());
        const auto latest =
            first + static_cast<std::uint32_t>(std::ranges::max_element(ready) - ready.begin());
        points_.push_back({slowest, 0});
        points_.push_back({slowest, ring_->phases - 1});
        if (latest != slowest) {
            points_.push_back({latest, 0});
        }
    }
    for (const RingDelay& delay : delays) {
        points_.push_back({delay.node, delay.phase, delay.delay});
    }
    std::ranges::sort(points_, {},
                      [](const Point& point) { return std::tuple(point.node, point.phase, point.delay); });

    landmarks_.clear();
    std::uint32_t passed = points_.back().node;
    for (const Point& point : points_) {
        float slowest = ring_->timings[point.node].send;
        for (bool wraps = landmarks_.empty(); passed != point.node || wraps; wraps = false) {
            passed = passed + 1 == nodes ? 0 : passed + 1;
            slowest = std::max(slowest, ring_->timings[passed].send);
        }
        landmarks_.push_back(
            {ring_->hopOf(point.node), point.phase, slowest, ring_->timings[point.node].send, unreached});
    }
    byPhase_.resize(points_.size());
    std::iota(byPhase_.begin(), byPhase_.end(), 0);
    std::ranges::sort(byPhase_, {},
                      [&](std::uint32_t index) { return std::pair(points_[index].phase, index); });
}

/// Walks back round the ring for as many hops as there have been phases.
double RingChain::longestInto(std::size_t index) const {
    const Landmark& target = landmarks_[index];
    double best = unreached;
    double slowest = target.slowestSince;
    std::int64_t reach = target.phase - target.hop;
    double laps = 0;
    for (std::size_t at = index;; at = landmarks_.size()) {
        while (at-- > 0) {
            const Landmark& from = landmarks_[at];
            if (reach + from.hop < 0) {
                return best;
            }
            const double dwell = std::max(slowest, from.send);
            slowest = std::max(slowest, from.slowestSince);
            const std::int64_t spare = reach + from.hop - from.phase;
            best = std::max(best,
                            spare >= 0 ? from.lead + laps + dwell * static_cast<double>(spare) : unreached);
        }
        reach -= ring_->hops();
        laps += lapTime_;
    }
}

/// When a message that has moved on in every phase since hop 0 arrives over `hop`, counted through laps.
double RingChain::movesUpTo(std::int64_t hop) const {
    const std::int64_t hops = ring_->hops();
    const std::int64_t laps = hop / hops;
    const auto& nodeStart = ring_->group->nodeStart;
    const auto node =
        static_cast<std::uint32_t>(std::ranges::upper_bound(nodeStart, hop % hops) - nodeStart.begin() - 1);
    const std::int64_t hopsShort = ring_->hopOf(node) - hop % hops;
    const ConnectionTiming& last = ring_->timings[node];
    const double inside = static_cast<double>(ring_->scaleUp.send) + ring_->scaleUp.latency;
    const double withinLap =
        hopsShort == 0 ? last.latency : -(last.send + inside * static_cast<double>(hopsShort - 1));
    return static_cast<double>(laps) * lapTime_ + moves_[node] + withinLap;
}

} // namespace stallscope
