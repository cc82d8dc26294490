#include "core/flow/kernels/ring_chain.h"

#include <algorithm>
#include <numeric>
#include <tuple>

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

/// Goes back round the ring for as many hops as there have been rounds.
template <typename Visit>
void RingChain::walkBack(std::size_t index, Visit visit) const {
    const Landmark& target = landmarks_[index];
    double slowest = target.slowestSince;
    std::int64_t reach = target.round - target.hop;
    double laps = 0;
    for (std::size_t at = index;; at = landmarks_.size()) {
        while (at-- > 0) {
            const Landmark& from = landmarks_[at];
            if (reach + from.hop < 0) {
                return;
            }
            const double stay = std::max(slowest, from.send);
            slowest = std::max(slowest, from.slowestSince);
            const std::int64_t spare = reach + from.hop - from.round;
            visit(at, spare, spare >= 0 ? from.lead + laps + stay * static_cast<double>(spare) : unreached);
        }
        reach -= ring_->hops();
        laps += lapTime_;
    }
}

double RingChain::finish(std::span<const double> nodeReady, std::span<const RingDelay> delays) {
    placeLandmarks(nodeReady, delays);
    double finish = unreached;
    for (const std::uint32_t index : byRound_) {
        const double moved = moves_[points_[index].node];
        double lead = unreached;
        walkBack(index, [&](std::size_t, std::int64_t, double other) { lead = std::max(lead, other); });
        const auto [waited, travelled] = sentWithoutLandmarks(index, nodeReady);
        landmarks_[index].lead = std::max({waited, travelled, moved + lead}) + points_[index].delay - moved;
        const auto [staying, moving] = finishAfter(index);
        finish = std::max({finish, staying, moving});
    }
    return finish;
}

std::pair<double, double> RingChain::sentWithoutLandmarks(std::size_t index,
                                                          std::span<const double> nodeReady) const {
    const Point& point = points_[index];
    const std::int64_t hops = ring_->hops();
    const std::int64_t origin = landmarks_[index].hop - point.round + 2 * hops;
    return {nodeReady[point.node] + landmarks_[index].send * static_cast<double>(point.round + 1),
            nodeReady[ring_->nodeOf(origin)] + 2 * lapTime_ + moves_[point.node] - movesUpTo(origin - 1)};
}

std::pair<double, double> RingChain::finishAfter(std::size_t index) const {
    const Landmark& landmark = landmarks_[index];
    const std::uint32_t node = points_[index].node;
    const std::int64_t roundsLeft = ring_->rounds - 1 - landmark.round;
    return {landmark.lead + moves_[node] + landmark.send * static_cast<double>(roundsLeft) +
                ring_->timings[node].latency,
            landmark.lead + movesUpTo(landmark.hop + roundsLeft)};
}

std::vector<RingLeg> RingChain::longestPath(std::span<const double> nodeReady) const {
    std::size_t index = std::ranges::max(byRound_, {}, [&](std::uint32_t last) {
        return std::max(finishAfter(last).first, finishAfter(last).second);
    });
    // Far enough on that no hop counts below zero.
    std::int64_t hop = landmarks_[index].hop + 3 * std::int64_t{ring_->hops()};
    std::vector<RingLeg> legs;
    const std::int64_t left = ring_->rounds - 1 - landmarks_[index].round;
    const bool staysToEnd = finishAfter(index).first >= finishAfter(index).second;
    addLegs(staysToEnd ? hop : hop + left, left, staysToEnd ? left : 0, legs);
    for (;;) {
        const Point& point = points_[index];
        legs.push_back({RingLeg::Kind::Loss, hop, hop, point.delay});
        std::tuple<double, std::int64_t, std::size_t> best{unreached, 0, index};
        walkBack(index, [&](std::size_t from, std::int64_t spare, double lead) {
            best = std::max(best, {lead, spare, from});
        });
        const auto [lead, spare, from] = best;
        const auto [waited, travelled] = sentWithoutLandmarks(index, nodeReady);
        if (std::max(waited, travelled) >= moves_[point.node] + lead) {
            addLegs(hop, point.round, waited >= travelled ? point.round : 0, legs);
            const std::int64_t origin = waited >= travelled ? hop : hop - point.round;
            legs.push_back({waited >= travelled ? RingLeg::Kind::Stay : RingLeg::Kind::Travel, origin, origin,
                            ring_->timings[ring_->nodeOf(origin)].send});
            break;
        }
        addLegs(hop, point.round - points_[from].round, spare, legs);
        hop -= point.round - points_[from].round - spare;
        index = from;
    }
    std::erase_if(legs, [](const RingLeg& leg) { return leg.duration <= 0; });
    std::ranges::reverse(legs);
    return legs;
}

void RingChain::addLegs(std::int64_t hop, std::int64_t rounds, std::int64_t spare,
                        std::vector<RingLeg>& legs) const {
    const std::int64_t first = hop - (rounds - spare);
    const auto sendAt = [&](std::int64_t place) { return ring_->timings[ring_->nodeOf(place)].send; };
    std::int64_t slowest = hop;
    for (std::int64_t place = first; place < hop && spare > 0; ++place) {
        const bool leavesNode = ring_->hopOf(ring_->nodeOf(place)) == place % ring_->hops();
        slowest = leavesNode && sendAt(place) > sendAt(slowest) ? place : slowest;
    }
    legs.push_back({RingLeg::Kind::Travel, slowest, hop, movesUpTo(hop) - movesUpTo(slowest)});
    legs.push_back({RingLeg::Kind::Stay, slowest, slowest, static_cast<double>(spare) * sendAt(slowest)});
    legs.push_back({RingLeg::Kind::Travel, first, slowest, movesUpTo(slowest) - movesUpTo(first)});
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
        points_.push_back({slowest, ring_->rounds - 1});
        if (latest != slowest) {
            points_.push_back({latest, 0});
        }
    }
    for (const RingDelay& delay : delays) {
        points_.push_back({delay.node, delay.round, delay.delay});
    }
    std::ranges::sort(points_, {},
                      [](const Point& point) { return std::tuple(point.node, point.round, point.delay); });

    landmarks_.clear();
    std::uint32_t passed = points_.back().node;
    for (const Point& point : points_) {
        float slowest = ring_->timings[point.node].send;
        for (bool wraps = landmarks_.empty(); passed != point.node || wraps; wraps = false) {
            passed = passed + 1 == nodes ? 0 : passed + 1;
            slowest = std::max(slowest, ring_->timings[passed].send);
        }
        landmarks_.push_back(
            {ring_->hopOf(point.node), point.round, slowest, ring_->timings[point.node].send, unreached});
    }
    byRound_.resize(points_.size());
    std::iota(byRound_.begin(), byRound_.end(), 0);
    std::ranges::sort(byRound_, {},
                      [&](std::uint32_t index) { return std::pair(points_[index].round, index); });
}

/// When a message that has moved on in every round since hop 0 arrives over `hop`, counted through laps.
double RingChain::movesUpTo(std::int64_t hop) const {
    const std::int64_t hops = ring_->hops();
    const std::int64_t laps = hop / hops;
    const std::uint32_t node = ring_->nodeOf(hop);
    const std::int64_t hopsShort = ring_->hopOf(node) - hop % hops;
    const ConnectionTiming& last = ring_->timings[node];
    const double inside = static_cast<double>(ring_->scaleUp.send) + ring_->scaleUp.latency;
    const double withinLap =
        hopsShort == 0 ? last.latency : -(last.send + inside * static_cast<double>(hopsShort - 1));
    return static_cast<double>(laps) * lapTime_ + moves_[node] + withinLap;
}

} // namespace stallscope
