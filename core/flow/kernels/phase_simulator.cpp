#include "core/flow/kernels/phase_simulator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stallscope {

double PhaseSimulator::simulate(const Phase& phase, const PhaseTiming& timing, const Repeats& repeats,
                                const StallDraw& draw, std::span<double> clock) {
    stalled_.draws.clear();
    stalled_.scale = 1;
    if (repeats.count == 1) {
        stalled_.draws.push_back(draw);
        return simulateOnce(phase, timing, draw, clock);
    }
    // The first repeat brings the ranks into step, so each later one takes what one from a common start
    // does.
    simulateOnce(phase, timing, {}, clock);

    for (std::size_t rank = 0; rank < clock.size(); ++rank) {
        clock[rank] += (repeats.count - 1) * repeats.lossFreeTimes[rank];
    }
    double losses = 0;
    for (std::size_t kind = 0; kind < lossKinds; ++kind) {
        if (draw.firstArrival[kind] < repeats.count * timing.stalls[kind].hazard()) {
            losses += addStalledRepeats(phase, timing, repeats, kind, draw, clock);
        }
    }
    return losses;
}

double PhaseSimulator::simulateOnce(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw,
                                    std::span<double> clock) {
    switch (phase.shape) {
    case PhaseShape::Ring:
        return ring_.simulate(phase, timing, draw,
                              chooseRingMethod(phase, timing, draw.hitsAny(timing.stalls)), clock);
    case PhaseShape::Tree:
        return tree_.simulate(phase, timing, draw, clock);
    case PhaseShape::Exchange:
        return exchange_.simulate(phase, timing, draw, clock);
    case PhaseShape::AllToAll:
        return allToAll_.simulate(phase, timing, draw, clock);
    }
    return 0;
}

double PhaseSimulator::addStalledRepeats(const Phase& phase, const PhaseTiming& timing,
                                         const Repeats& repeats, std::size_t kind, const StallDraw& draw,
                                         std::span<double> clock) {
    const double hazard = timing.stalls[kind].hazard();
    RandomStream random(draw.key / Purpose::Loss / kind);
    const double repeatsAfterFirst = repeats.count - 1 - std::floor(draw.firstArrival[kind] / hazard);
    const double stalled = 1 + random.binomial(repeatsAfterFirst, -std::expm1(-hazard));
    const int simulated = static_cast<int>(std::min(stalled, simulatedRepeats(phase, timing)));

    excess_.assign(clock.size(), 0);
    double losses = 0;
    for (int execution = 0; execution < simulated; ++execution) {
        StallDraw own{.key = random.next()};
        own.firstArrival[kind] = std::fmod(random.exponential(), hazard);
        stalled_.draws.push_back(own);
        stalledTimes_.assign(clock.size(), 0);
        losses += simulateOnce(phase, timing, own, stalledTimes_);
        for (std::size_t rank = 0; rank < clock.size(); ++rank) {
            excess_[rank] += std::max(0.0, stalledTimes_[rank] - repeats.lossFreeTimes[rank]);
        }
    }
    // The mean grows with the number of repeats, and each rank's distance from it with the root.
    const double scale = stalled / simulated;
    stalled_.scale = std::max(stalled_.scale, scale);
    const double mean =
        std::accumulate(excess_.begin(), excess_.end(), 0.0) / static_cast<double>(clock.size());
    for (std::size_t rank = 0; rank < clock.size(); ++rank) {
        clock[rank] += scale * mean + std::sqrt(scale) * (excess_[rank] - mean);
    }
    // Likewise the count, or its spread would be that of the few repeats simulated.
    const double perStalledRepeat = timing.stalls[kind].meanCount() / -std::expm1(-hazard);
    return std::max(stalled, std::round(stalled * perStalledRepeat +
                                        std::sqrt(scale) * (losses - simulated * perStalledRepeat)));
}

Approximations approximationsOf(const Phase& phase, const PhaseTiming& timing, std::uint32_t repeats) {
    double events = 0;
    for (const StallMap& map : timing.stalls) {
        events = std::max(events, map.drawCost());
    }
    return {.extrapolatesRings = phase.shape == PhaseShape::Ring &&
                                 chooseRingMethod(phase, timing, true) == RingMethod::Extrapolated,
            .drawsWorstPairOnly =
                phase.shape == PhaseShape::AllToAll && AllToAllKernel().drawsWorstPairOnly(timing),
            .bundlesMessages = phase.shape == PhaseShape::Tree && TreeKernel().bundlesMessages(phase, timing),
            .samplesLoads = timing.loadsAreSampled,
            .scalesRepeats = repeats * std::min(events, 1.0) > simulatedRepeats(phase, timing)};
}

double simulatedRepeats(const Phase& phase, const PhaseTiming& timing) {
    // A costly repeat has many losses, so it differs little from the next.
    constexpr double budget = 2e6;
    return std::clamp(std::floor(budget / phaseCost(phase, timing)), 1.0, 8.0);
}

double phaseCost(const Phase& phase, const PhaseTiming& timing) {
    if (phase.shape == PhaseShape::Ring) {
        return ringCost(phase, timing, chooseRingMethod(phase, timing, true), true);
    }
    constexpr double connectionCost = 10;
    constexpr double eventCost = 120;
    double events = 0;
    for (const StallMap& map : timing.stalls) {
        events += phase.shape == PhaseShape::AllToAll
                      ? std::min(map.drawCost(), AllToAllKernel::maxListedEvents)
                      : map.drawCost();
    }
    constexpr double blockCost = 6;
    const bool hasBlocks = phase.shape == PhaseShape::Tree && events > 0;
    const double blocks = hasBlocks ? TreeKernel().blockLimit(phase, phase.channels.front()) : 0;
    return (connectionCost + blockCost * blocks) * static_cast<double>(phase.connections.size()) +
           eventCost * events;
}

} // namespace stallscope
