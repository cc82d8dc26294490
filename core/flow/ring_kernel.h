#pragma once

#include "core/flow/ring_chain.h"
#include "core/flow/ring_pace.h"
#include "core/flow/ring_recurrence.h"

#include <stop_token>

namespace stallscope {

enum class RingMethod {
    Recurrence,
    Chain,
    /// Too many losses for either: the pace of a long ring, corrected by a chain among fewer, longer losses.
    Extrapolated,
};

/// The cheaper of the two exact methods while one fits the work budget. `withMishaps` is false for a pass
/// that is known to have none.
RingMethod chooseRingMethod(const Stage& stage, const StageTiming& timing, bool withMishaps);
/// Nanoseconds for one pass, roughly.
double ringCost(const Stage& stage, const StageTiming& timing, RingMethod method, bool withMishaps);

class RingKernel {
public:
    explicit RingKernel(std::stop_token stop = {}) : stop_(std::move(stop)) {}

    /// Moves the clock of each group's ranks on to the end of its last ring. Gives the number of losses.
    double play(const Stage& stage, const StageTiming& timing, const MishapDraw& draw, RingMethod method,
                std::span<double> clock);

private:
    double drawEvents(const Stage& stage, const StageTiming& timing, const MishapDraw& draw,
                      RingMethod method);
    double extrapolate(const RingView& ring, const Stage& stage, std::size_t index, const StageTiming& timing,
                       const MishapDraw& draw);

    std::stop_token stop_;
    RingRecurrence recurrence_;
    RingChain chain_;
    std::vector<MishapEvent> events_;
    std::vector<std::vector<RingDelay>> delaysByRing_;
    std::vector<std::uint32_t> ringOfConnection_;
    std::vector<double> nodeReady_;
    std::vector<double> scaledReady_;
};

} // namespace stallscope
