#pragma once

#include "core/flow/rates/phase_timing.h"
#include "core/workload/plan.h"

#include <stop_token>

namespace stallscope {

/// Trees and chains. With A[j] the time at which a node has message j from all that feed it, a connection out
/// of it has sent that message at
///     F[j] = max(F[j−1] + s, A[j] + f) + d[j],
/// where s is its time for a message beside the phase's other traffic, f the same while the tree fills, and d
/// the recovery delay. Without loss two cells a connection give that exactly.
class TreeKernel {
public:
    /// Above this many cells in one execution, neighbouring messages share one.
    static constexpr double maxCells = 2e7;
    /// Above this many losses of a kind, fewer and longer ones stand for them.
    static constexpr double maxEvents = 1e6;

    explicit TreeKernel(std::stop_token stop = {}, double cells = maxCells, double events = maxEvents)
        : stop_(std::move(stop)), cells_(cells), eventLimit_(events) {}

    /// Moves each rank's clock on to when it has all the data. Gives the number of losses.
    double simulate(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw,
                    std::span<double> clock);

    /// True where losses or messages are too many to simulate one by one.
    bool bundlesMessages(const Phase& phase, const PhaseTiming& timing) const;

    /// How many cells a connection gets in a channel that meets a loss.
    static std::uint32_t cellsFor(const Phase& phase, const Channel& channel, double cells = maxCells);

private:
    struct Delay {
        std::uint32_t message = 0;
        float time = 0;
    };

    bool thinsEvents(const StallMap& map) const { return map.drawCost() > eventLimit_; }
    void sortEvents(std::size_t connections);
    double drawEvents(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw);
    void simulateChannel(const Phase& phase, const Channel& channel, const PhaseTiming& timing);

    std::stop_token stop_;
    double cells_;
    double eventLimit_;
    std::vector<StallEvent> events_;
    /// The events by connection, and where each connection's start.
    std::vector<Delay> sorted_;
    std::vector<std::uint32_t> firstEvent_;
    /// By connection, the mean delay for each message that the events leave out.
    std::vector<float> drift_;
    std::vector<std::uint32_t> nodeOfRank_;
    /// By node, in seconds from the group's latest start.
    std::vector<double> nodeReady_;
    std::vector<double> nodeDone_;
    std::vector<float> arrivals_; ///< by node and cell
    std::vector<float> delays_;   ///< by cell
};

} // namespace stallscope
