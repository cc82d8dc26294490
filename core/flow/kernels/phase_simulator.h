#pragma once

#include "core/flow/kernels/all_to_all_kernel.h"
#include "core/flow/kernels/exchange_kernel.h"
#include "core/flow/kernels/ring_kernel.h"
#include "core/flow/kernels/tree_kernel.h"

namespace stallscope {

/// The repeats of a phase that were simulated with stall events.
struct StalledRepeats {
    std::vector<StallDraw> draws;
    /// How many repeats each stands for.
    double scale = 1;
};

/// How often a phase is executed in a row.
struct Repeats {
    std::uint32_t count = 1;
    /// By rank, in seconds: one execution without stall events from a common start. Unused for a count of 1.
    std::span<const double> lossFreeTimes;
};

/// Hands a phase to the kernel for its shape, once or many times over.
class PhaseSimulator {
public:
    explicit PhaseSimulator(const std::stop_token& stop = {}) : ring_(stop), tree_(stop) {}

    /// Moves the ranks' clocks on by `repeats` executions. `draw` lies on the hazard scale of all of them
    /// together. Gives the number of losses.
    double simulate(const Phase& phase, const PhaseTiming& timing, const Repeats& repeats,
                    const StallDraw& draw, std::span<double> clock);
    /// Of the last call.
    const StalledRepeats& stalledRepeats() const { return stalled_; }

private:
    double simulateOnce(const Phase& phase, const PhaseTiming& timing, const StallDraw& draw,
                        std::span<double> clock);
    double addStalledRepeats(const Phase& phase, const PhaseTiming& timing, const Repeats& repeats,
                             std::size_t kind, const StallDraw& draw, std::span<double> clock);

    RingKernel ring_;
    TreeKernel tree_;
    ExchangeKernel exchange_;
    AllToAllKernel allToAll_;

    StalledRepeats stalled_;
    std::vector<double> stalledTimes_;
    std::vector<double> excess_;
};

/// Where the kernels trade exactness for bounded cost.
struct Approximations {
    bool extrapolatesRings = false;
    bool drawsWorstPairOnly = false;
    bool bundlesMessages = false;
    bool samplesLoads = false;
    bool scalesRepeats = false;
};

/// Those that are in force when a phase meets stall events.
Approximations approximationsOf(const Phase& phase, const PhaseTiming& timing, std::uint32_t repeats);

/// Nanoseconds for one execution with stall events, roughly.
double phaseCost(const Phase& phase, const PhaseTiming& timing);
/// Of a phase's repeats that meet one kind of stall event, this many are simulated and the rest scaled.
double simulatedRepeats(const Phase& phase, const PhaseTiming& timing);

} // namespace stallscope
