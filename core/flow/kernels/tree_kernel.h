#pragma once

#include "core/flow/kernels/tree_envelope.h"
#include "core/flow/kernels/tree_recurrence.h"
#include "core/flow/rates/phase_timing.h"
#include "core/workload/plan.h"

#include <stop_token>

namespace stallscope {

/// Trees and chains: draws their losses, and hands each channel to the cheaper way of solving `TreeHop`'s
/// recurrence.
class TreeKernel {
public:
    /// Above this many cells in one execution, neighbouring messages share one.
    static constexpr double maxCells = 2e7;
    /// Above this many losses of a kind, fewer and longer ones stand for them.
    static constexpr double maxEvents = 1e6;
    /// Up to this many losses on the average connection, the envelope is cheaper than the cells.
    static constexpr double maxSparseLosses = 2;

    explicit TreeKernel(std::stop_token stop = {}, double cells = maxCells, double events = maxEvents,
                        double sparseLosses = maxSparseLosses)
        : stop_(std::move(stop)), cells_(cells), eventLimit_(events), sparseLosses_(sparseLosses) {}

    /// Moves each rank's clock on to when it has all the data. Gives the number of losses.
    double simulate(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw,
                    std::span<double> clock);

    /// True where losses or messages are too many to simulate one by one.
    bool bundlesMessages(const Phase& phase, const PhaseTiming& timing) const;

    bool hasSparseLosses(const Phase& phase, const PhaseTiming& timing) const;

    /// How many cells a connection gets in a channel that meets a loss.
    static std::uint32_t cellsFor(const Phase& phase, const Channel& channel, double cells = maxCells);

private:
    bool thinsEvents(const StallMap& map) const { return map.drawCost() > eventLimit_; }
    void sortEvents(std::size_t connections);
    double drawEvents(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw);
    template <typename Solver>
    void simulateChannel(const Phase& phase, const Channel& channel, const PhaseTiming& timing,
                         Solver& solver);

    std::stop_token stop_;
    double cells_;
    double eventLimit_;
    double sparseLosses_;
    TreeRecurrence recurrence_;
    TreeEnvelope envelope_;
    std::vector<StallEvent> events_;
    /// The events by connection, and where each connection's start.
    std::vector<MessageDelay> sorted_;
    std::vector<std::uint32_t> firstEvent_;
    /// By connection, the mean delay for each message that the events leave out.
    std::vector<float> drift_;
    std::vector<std::uint32_t> nodeOfRank_;
    /// By node, in seconds from the group's latest start.
    std::vector<double> nodeReady_;
    std::vector<double> nodeDone_;
};

} // namespace stallscope
