#include "core/flow/ring_kernel.h"

#include "core/base/cancellation.h"
#include "core/flow/node_times.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

// Nanoseconds, measured with AVX2. They choose the method, so they are constants: a timing taken at run
// time would make results depend on the machine.
constexpr double cellCost = 0.13;
constexpr double phaseCost = 8;
constexpr double eventCost = 80;
constexpr double pairCost = 2.5;
constexpr double nodeCost = 8;
constexpr double exactBudget = 3e6;
constexpr double chainBudget = 1.5e6;

/// Shorter rings are too far from the pace of a long one.
constexpr std::uint32_t leastHopsToExtrapolate = 128;

/// How many losses one ring's chain may hold.
double chainCapacity(const Stage& stage) {
    return std::clamp(std::sqrt(chainBudget / pairCost / static_cast<double>(stage.strands.size())), 64.0,
                      600.0);
}

double ringHazard(const StageTiming& timing, const Strand& strand) {
    double hazard = 0;
    for (const MishapMap& map : timing.mishaps) {
        hazard += map.hazardOf(map.sitesOn(strand.first, strand.count));
    }
    return hazard;
}

/// Adds each node's delay for one message, with its mean scaled. Gives the variance of all nodes together.
double addMoments(const MishapMap& map, const Strand& strand, double meanScale,
                  std::span<DelayMoments> byNode) {
    double variance = 0;
    for (const MishapSite& site : map.sitesOn(strand.first, strand.count)) {
        const double share = site.messages / strand.messages;
        DelayMoments& own = byNode[site.connection - strand.first];
        own.mean += share * site.setback.meanDelay() * meanScale;
        own.variance += share * site.setback.delayVariance();
        variance += share * site.setback.delayVariance();
    }
    return variance;
}

/// What a few delays add to a ring whose hops are each slower by the mean of all the others.
double excessAtMeanPace(RingView ring, std::span<const DelayMoments> others,
                        std::span<const RingDelay> delays) {
    std::vector<ConnectionTiming> slowed(ring.timings.begin(), ring.timings.end());
    for (std::uint32_t node = 0; node < ring.nodes(); ++node) {
        slowed[node].send += static_cast<float>(others[node].mean);
    }
    ring.timings = slowed;
    RingChain chain;
    chain.prepare(ring);
    const std::vector<double> together(ring.nodes());
    return chain.finish(together, delays) - chain.finish(together, {});
}

/// Delays in the last phase form no chain, so a few of the longest stand for all.
void keepLongestOfLastPhase(const RingView& ring, std::vector<RingDelay>& delays) {
    constexpr std::ptrdiff_t kept = 32;
    std::erase_if(delays, [](const RingDelay& delay) { return delay.delay == 0; });
    const auto last = std::stable_partition(
        delays.begin(), delays.end(), [&](const RingDelay& delay) { return delay.phase + 1 < ring.phases; });
    std::ranges::stable_sort(last, delays.end(), std::greater{}, &RingDelay::delay);
    delays.erase(last + std::min(kept, delays.end() - last), delays.end());
}

/// A node has one ring, whose hops are all alike and lose nothing. So the longest path starts at the latest
/// rank, and moves on in every phase.
void playInsideNode(const Group& group, const Strand& ring, const ConnectionTiming& hop,
                    std::span<double> clock) {
    double finish = 0;
    for (const Rank rank : group.ranks) {
        finish = std::max(finish, clock[rank]);
    }
    finish += ring.messages * (static_cast<double>(hop.send) + hop.latency);
    for (const Rank rank : group.ranks) {
        clock[rank] = finish;
    }
}

/// Tail timeouts all lie in the last phase, so they have no pace.
bool isThinned(const Stage& stage, const StageTiming& timing, std::size_t kind) {
    return kind != indexOf(Mishap::TailTimeout) &&
           timing.mishaps[kind].hazard() > chainCapacity(stage) * static_cast<double>(stage.strands.size());
}

} // namespace

double ringCost(const Stage& stage, const StageTiming& timing, RingMethod method, bool withMishaps) {
    double cost = 0;
    for (const Strand& strand : stage.strands) {
        double events = withMishaps ? ringHazard(timing, strand) : 0;
        if (method == RingMethod::Recurrence) {
            events = std::min(events, 2.0 * strand.count * strand.messages);
            cost += strand.messages * (phaseCost + cellCost * stage.groups[strand.group].size()) +
                    eventCost * events;
            continue;
        }
        if (method == RingMethod::Extrapolated) {
            events = std::min(events, chainCapacity(stage));
        }
        const double points = events + 3 * std::min(RingChain::stretches, strand.count);
        cost += points * (pairCost * points + 3 * eventCost) + nodeCost * strand.count;
    }
    return cost;
}

RingMethod chooseRingMethod(const Stage& stage, const StageTiming& timing, bool withMishaps) {
    const double recurrence = ringCost(stage, timing, RingMethod::Recurrence, withMishaps);
    const double chain = ringCost(stage, timing, RingMethod::Chain, withMishaps);
    const double extrapolated = ringCost(stage, timing, RingMethod::Extrapolated, withMishaps);
    const bool mayExtrapolate = stage.groups.front().size() >= leastHopsToExtrapolate;
    if (mayExtrapolate && std::min(recurrence, chain) > std::max(exactBudget, 2 * extrapolated)) {
        return RingMethod::Extrapolated;
    }
    // The recurrence follows every rank's start exactly, so it keeps the close calls.
    return recurrence < 4 * chain && (recurrence < exactBudget / 8 || recurrence < chain)
               ? RingMethod::Recurrence
               : RingMethod::Chain;
}

double RingKernel::play(const Stage& stage, const StageTiming& timing, const MishapDraw& draw,
                        RingMethod method, std::span<double> clock) {
    const double losses = drawEvents(stage, timing, draw, method);
    for (std::size_t index = 0; index < stage.strands.size();) {
        const std::uint32_t groupIndex = stage.strands[index].group;
        const Group& group = stage.groups[groupIndex];
        if (group.nodeCount() == 1) {
            playInsideNode(group, stage.strands[index++], timing.scaleUp, clock);
            continue;
        }
        if (method != RingMethod::Recurrence) {
            findNodeReady(group, clock, nodeReady_);
        }
        double finish = 0;
        for (; index < stage.strands.size() && stage.strands[index].group == groupIndex; ++index) {
            throwIfStopped(stop_);
            const RingView ring(stage, timing, stage.strands[index]);
            if (method == RingMethod::Recurrence) {
                finish = std::max(finish, recurrence_.finish(ring, clock, delaysByRing_[index]));
                continue;
            }
            chain_.prepare(ring);
            finish =
                std::max(finish, method == RingMethod::Chain ? chain_.finish(nodeReady_, delaysByRing_[index])
                                                             : extrapolate(ring, stage, index, timing, draw));
        }
        for (const Rank rank : group.ranks) {
            clock[rank] = finish;
        }
    }
    return losses;
}

double RingKernel::drawEvents(const Stage& stage, const StageTiming& timing, const MishapDraw& draw,
                              RingMethod method) {
    events_.clear();
    double losses = 0;
    for (std::size_t kind = 0; kind < lossKinds; ++kind) {
        const MishapMap& map = timing.mishaps[kind];
        if (draw.firstArrival[kind] < map.hazard()) {
            RandomStream random(draw.key / kind);
            losses += method == RingMethod::Extrapolated && isThinned(stage, timing, kind)
                          ? map.drawCount(random)
                          : map.draw(draw.firstArrival[kind], random, events_);
        }
    }
    delaysByRing_.resize(std::max(delaysByRing_.size(), stage.strands.size()));
    ringOfConnection_.resize(stage.connections.size());
    for (std::uint32_t index = 0; index < stage.strands.size(); ++index) {
        delaysByRing_[index].clear();
        std::fill_n(ringOfConnection_.begin() + stage.strands[index].first,
                    events_.empty() ? 0 : stage.strands[index].count, index);
    }
    for (const MishapEvent& event : events_) {
        const std::uint32_t index = ringOfConnection_[event.connection];
        delaysByRing_[index].push_back({event.connection - stage.strands[index].first,
                                        static_cast<std::uint32_t>(event.message), event.delay});
    }
    return losses;
}

/// Thinning by φ keeps the ring's pace but for its mean delay, and makes all that depends on its finite size
/// (the lead of the luckiest path, the spread, the pull of a late starter) φ^(−1/3) times as large. So the
/// thinned ring is played, with its starts spread by that factor, and its lead over its own pace scaled back.
/// Of two dense kinds, the one that varies less only adds to the pace. Sparse losses add their own chain.
double RingKernel::extrapolate(const RingView& ring, const Stage& stage, std::size_t index,
                               const StageTiming& timing, const MishapDraw& draw) {
    const Strand& strand = stage.strands[index];
    std::vector<DelayMoments> real(ring.nodes());
    std::vector<DelayMoments> thinned(ring.nodes());
    const double basePace = ringPace(ring, real);
    std::pair<double, std::size_t> liveliest{0, lossKinds};
    for (std::size_t kind = 0; kind < lossKinds; ++kind) {
        if (isThinned(stage, timing, kind) && draw.firstArrival[kind] < timing.mishaps[kind].hazard()) {
            const double variance = addMoments(timing.mishaps[kind], strand, 1, real);
            liveliest = variance > liveliest.first ? std::pair(variance, kind) : liveliest;
        }
    }
    events_.clear();
    double kept = 1;
    if (const std::size_t kind = liveliest.second; kind < lossKinds) {
        const MishapMap& map = timing.mishaps[kind];
        const std::span<const MishapSite> sites = map.sitesOn(strand.first, strand.count);
        kept = std::min(1.0, chainCapacity(stage) / map.hazardOf(sites));
        RandomStream random(draw.key / kind / strand.first);
        map.drawThinned(sites, kept, random, events_);
        addMoments(map, strand, std::sqrt(kept), thinned);
    }
    std::vector<RingDelay> delays;
    for (const MishapEvent& event : events_) {
        delays.push_back(
            {event.connection - strand.first, static_cast<std::uint32_t>(event.message), event.delay});
    }

    const double shrink = std::cbrt(kept);
    const double latest = std::ranges::max(nodeReady_);
    scaledReady_.assign(ring.nodes(), 0);
    const double clean = chain_.finish(scaledReady_, {});
    std::vector<RingDelay>& sparse = delaysByRing_[index];
    keepLongestOfLastPhase(ring, sparse);
    double sparseExcess = sparse.empty() ? 0 : excessAtMeanPace(ring, real, sparse);
    std::ranges::transform(nodeReady_, scaledReady_.begin(),
                           [&](double ready) { return (ready - latest) / shrink; });
    const double thinnedFinish = chain_.finish(scaledReady_, delays);
    // A sparse loss can hide behind a slow hop, as above, or behind the dense losses' unevenness.
    if (!sparse.empty()) {
        for (const RingDelay& delay : sparse) {
            delays.push_back({delay.node, delay.phase, delay.delay / shrink});
        }
        sparseExcess = std::min(sparseExcess, (chain_.finish(scaledReady_, delays) - thinnedFinish) * shrink);
    }
    const double lead = thinnedFinish - clean - ring.phases * (ringPace(ring, thinned) - basePace);
    return latest + clean + ring.phases * (ringPace(ring, real) - basePace) + lead * shrink + sparseExcess;
}

} // namespace stallscope
