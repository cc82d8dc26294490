#pragma once

#include "core/flow/kernels/tree_recurrence.h"
#include "core/flow/rates/phase_timing.h"
#include "core/workload/plan.h"

#include <stop_token>

namespace stallscope {

/// Trees and chains: draws their losses, and solves `TreeHop`'s recurrence for each channel.
class TreeKernel {
public:
    /// Above this many cells in one execution, neighbouring messages share one, which understates
    /// back-pressure. They take about a second.
    static constexpr double maxCells = 2.5e9;
    /// Above this many losses of a kind, fewer and longer ones stand for them.
    static constexpr double maxEvents = 1e6;

    explicit TreeKernel(std::stop_token stop = {}, double cells = maxCells, double events = maxEvents)
        : stop_(std::move(stop)), cells_(cells), eventLimit_(events) {}

    /// Moves each rank's clock on to when it has all the data. Gives the number of losses.
    double simulate(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw,
                    std::span<double> clock);

    /// True where losses or messages are too many to simulate one by one.
    bool bundlesMessages(const Phase& phase, const PhaseTiming& timing) const;

    /// The most blocks that a channel is cut into.
    std::uint32_t blockLimit(const Phase& phase, const Channel& channel) const;

private:
    bool thinsEvents(const StallMap& map) const { return map.drawCost() > eventLimit_; }
    void sortEvents(std::size_t connections);
    double drawEvents(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw);
    void simulateChannel(const Phase& phase, const Channel& channel, const PhaseTiming& timing);
    /// Fills `hops_`.
    TreeBlocks::Tree listHops(const TreeVertices& vertices, const Channel& channel,
                              const PhaseTiming& timing);

    std::stop_token stop_;
    double cells_;
    double eventLimit_;
    TreeBlocks blocks_;
    TreeRecurrence recurrence_;
    std::vector<TreeHop> hops_;
    std::vector<std::uint32_t> depthOfVertex_;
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
