#include "core/flow/stage_player.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace stallscope {

double StagePlayer::play(const Stage& stage, const StageTiming& timing, std::uint32_t repeats,
                         const MishapDraw& draw, std::span<double> clock) {
    struck_.draws.clear();
    struck_.scale = 1;
    if (repeats == 1) {
        struck_.draws.push_back(draw);
        return playOnce(stage, timing, draw, clock);
    }
    // The first pass brings the ranks into step, so each later one takes what a pass from a common start
    // does.
    playOnce(stage, timing, {}, clock);

    for (std::size_t rank = 0; rank < clock.size(); ++rank) {
        clock[rank] += (repeats - 1) * timing.cleanPass[rank];
    }
    double losses = 0;
    for (std::size_t kind = 0; kind < lossKinds; ++kind) {
        if (draw.firstArrival[kind] < repeats * timing.mishaps[kind].hazard()) {
            losses += addStruckRepeats(stage, timing, repeats, kind, draw, clock);
        }
    }
    return losses;
}

double StagePlayer::playOnce(const Stage& stage, const StageTiming& timing, const MishapDraw& draw,
                             std::span<double> clock) {
    switch (stage.shape) {
    case StageShape::Ring:
        return ring_.play(stage, timing, draw, chooseRingMethod(stage, timing, draw.strikes(timing.mishaps)),
                          clock);
    case StageShape::Pipeline:
        return pipeline_.play(stage, timing, draw, clock);
    case StageShape::Exchange:
        return exchange_.play(stage, timing, draw, clock);
    case StageShape::AllToAll:
        return allToAll_.play(stage, timing, draw, clock);
    }
    return 0;
}

double StagePlayer::addStruckRepeats(const Stage& stage, const StageTiming& timing, std::uint32_t repeats,
                                     std::size_t kind, const MishapDraw& draw, std::span<double> clock) {
    const double hazard = timing.mishaps[kind].hazard();
    RandomStream random(draw.key / Purpose::Loss / kind);
    const double passesAfterFirst = repeats - 1 - std::floor(draw.firstArrival[kind] / hazard);
    const double struck = 1 + random.binomial(passesAfterFirst, -std::expm1(-hazard));
    const int played = static_cast<int>(std::min(struck, playedRepeats(stage, timing)));

    excess_.assign(clock.size(), 0);
    double losses = 0;
    for (int pass = 0; pass < played; ++pass) {
        MishapDraw own{.key = random.next()};
        own.firstArrival[kind] = std::fmod(random.exponential(), hazard);
        struck_.draws.push_back(own);
        struckPass_.assign(clock.size(), 0);
        losses += playOnce(stage, timing, own, struckPass_);
        for (std::size_t rank = 0; rank < clock.size(); ++rank) {
            excess_[rank] += std::max(0.0, struckPass_[rank] - timing.cleanPass[rank]);
        }
    }
    // The mean grows with the number of passes, and each rank's distance from it with the root.
    const double scale = struck / played;
    struck_.scale = std::max(struck_.scale, scale);
    const double mean =
        std::accumulate(excess_.begin(), excess_.end(), 0.0) / static_cast<double>(clock.size());
    for (std::size_t rank = 0; rank < clock.size(); ++rank) {
        clock[rank] += scale * mean + std::sqrt(scale) * (excess_[rank] - mean);
    }
    // Likewise the count, or its spread would be that of the few passes played.
    const double perStruckPass = timing.mishaps[kind].meanCount() / -std::expm1(-hazard);
    return std::max(
        struck, std::round(struck * perStruckPass + std::sqrt(scale) * (losses - played * perStruckPass)));
}

double playedRepeats(const Stage& stage, const StageTiming& timing) {
    // A costly pass has many losses, so it differs little from the next.
    constexpr double budget = 2e6;
    return std::clamp(std::floor(budget / passCost(stage, timing)), 1.0, 8.0);
}

double passCost(const Stage& stage, const StageTiming& timing) {
    if (stage.shape == StageShape::Ring) {
        return ringCost(stage, timing, chooseRingMethod(stage, timing, true), true);
    }
    constexpr double connectionCost = 10;
    constexpr double eventCost = 120;
    double events = 0;
    for (const MishapMap& map : timing.mishaps) {
        events += stage.shape == StageShape::AllToAll
                      ? std::min(map.drawCost(), AllToAllKernel::mostListedEvents)
                      : map.drawCost();
    }
    constexpr double cellCost = 2;
    const bool fillsCells = stage.shape == StageShape::Pipeline && events > 0;
    const double cells = fillsCells ? PipelineKernel::cellsFor(stage, stage.strands.front()) : 0;
    return (connectionCost + cellCost * cells) * static_cast<double>(stage.connections.size()) +
           eventCost * events;
}

} // namespace stallscope
