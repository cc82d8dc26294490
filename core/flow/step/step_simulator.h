#pragma once

#include "core/flow/kernels/phase_simulator.h"
#include "core/flow/step/job_timing.h"
#include "core/flow/step/slots/slot_simulator.h"
#include "core/flow/step/step_draws.h"
#include "core/run/experiment.h"

#include <optional>

namespace stallscope {

/// Every rank's clock on its way through a step, in seconds.
struct StepLog {
    /// By rank.
    struct Span {
        std::vector<double> begin;
        std::vector<double> end;
    };

    // By rank: when it begins the step, and the factor on its compute time.
    std::vector<double> starts;
    std::vector<double> factors;
    // Without a model. The last two are by place in `JobPlan::phaseOrder`.
    std::vector<Span> nodes;
    std::vector<Span> executions;
    std::vector<StallDraw> draws;
    // With one.
    SlotLog slotLog;
    std::vector<double> phaseTimes;
    /// What flaps add after the last node.
    double flapDelay = 0;
    FlapEnd flapEnd = FlapEnd::LinkReturns;
};

/// Takes a job through its plan, up to the barrier: every rank through the nodes, or a model through its
/// slots.
class StepSimulator {
public:
    explicit StepSimulator(const std::stop_token& stop = {}) : stop_(stop), phases_(stop), slots_(stop) {}

    /// Valid until the next call.
    const StepOutcome& simulate(const CompiledJob& job, const JobTiming& timing, const StepDraws& draws,
                                StepLog* log = nullptr) {
        return simulateStep({job, timing.rates, timing.noiseFree.delays, timing.transientFaults}, draws, log);
    }
    /// Likewise, without jitter or stall events.
    const StepOutcome& simulateNoiseFree(const CompiledJob& job, const JobRates& rates,
                                         const StepDelays& delays) {
        return simulateStep({job, rates, delays, {}}, {}, nullptr);
    }
    /// Of the step last simulated, which is a model's.
    ExposedTimes findExposedTimes(const JobPlan& plan) { return slots_.findExposedTimes(plan); }

private:
    struct Inputs {
        const CompiledJob& job;
        const JobRates& rates;
        const StepDelays& delays;
        const TransientFaults& transientFaults;
    };

    const StepOutcome& simulateStep(const Inputs& inputs, const StepDraws& draws, StepLog* log);
    void drawComputeFactors(const Inputs& inputs, const StepDraws& draws);
    void simulateNodes(const Inputs& inputs, StallDraw ahead, StepLog* log);
    double findStarts(const PlanNode& node, std::vector<double>& clock);
    double simulatePhases(const Inputs& inputs, const PlanNode& node, StallDraw& ahead,
                          std::span<double> clock, double latest, StepLog* log);

    std::stop_token stop_;
    PhaseSimulator phases_;
    SlotSimulator slots_;
    std::vector<double> factors_;
    std::vector<double> starts_;
    std::vector<std::vector<double>> clocks_; ///< by node and rank
    std::vector<double> finishes_;            ///< by node
    StepOutcome outcome_;
};

} // namespace stallscope
