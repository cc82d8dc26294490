#include "core/flow/step/sharing.h"

#include "core/flow/step/job_stepper.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

constexpr std::uint32_t tagsForEachJob = 1U << 16U;
/// A window holds this many shares × steps, between the two limits on its steps.
constexpr double windowBudget = 1e5;
constexpr double minWindowSteps = 2;
constexpr double maxWindowSteps = 24;
/// A faster job simulates several of its steps as one, so that it has at most this many to one of the
/// slowest.
constexpr double maxStepsInSlowest = 8;

/// One step with the network to itself. Gives its duration.
double simulateAlone(JobStepper& stepper, const SharedNetwork& network, FluidNetwork& fluid) {
    fluid.reset(network.capacities, network.congestion);
    stepper.begin(0, 0, 1);
    while (!stepper.update(fluid)) {
        if (const std::optional<std::uint32_t> tag = fluid.advance(stepper.nextDue())) {
            stepper.trafficEnded(*tag, fluid.now());
        }
    }
    return fluid.now();
}

struct SharedJobState {
    const SharingJob* job;
    JobStepper stepper;
    RandomStream random;
    double aloneTime = 0;
    /// Not yet begun.
    double stepsLeft = 0;
    bool isRunning = false;
    double volume = 1;
    double began = 0;
    double idle = 0;
    std::vector<WeightedSample> waits;
    /// Where the waits of this window start.
    std::size_t windowFirst = 0;

    double usualStep() const { return aloneTime + job->idleTimes.mean(); }
};

class SharingSimulation {
public:
    SharingSimulation(std::span<const SharingJob> jobs, const SharedNetwork& network, RandomKey key,
                      FluidNetwork& fluid)
        : fluid_(fluid), hasBackground_(!network.backgrounds.empty()) {
        double shares = 0;
        for (std::uint32_t index = 0; index < jobs.size(); ++index) {
            SharedJobState state{&jobs[index], JobStepper(jobs[index], index * tagsForEachJob),
                                 RandomStream(key / index)};
            state.aloneTime = simulateAlone(state.stepper, network, fluid);
            state.stepsLeft = jobs[index].plan->phases.empty() ? 0 : static_cast<double>(jobs[index].steps);
            for (const PhaseTiming& phase : jobs[index].rates->phases) {
                shares += static_cast<double>(phase.traffic.shares.size());
            }
            jobs_.push_back(std::move(state));
        }
        windowSteps_ = std::clamp(std::floor(windowBudget / shares), minWindowSteps, maxWindowSteps);
        fluid.reset(network.capacities, network.congestion);
        for (const Background& background : network.backgrounds) {
            fluid.start(background.traffic, {.priority = background.priority, .weight = background.weight});
        }
    }

    SharingWaits simulate() {
        for (SharedJobState& state : jobs_) {
            state.isRunning = state.stepsLeft > 0;
        }
        openWindow();
        for (SharedJobState& state : jobs_) {
            beginStep(state);
        }
        while (settle()) {
            double due = std::numeric_limits<double>::infinity();
            for (const SharedJobState& state : jobs_) {
                due = state.isRunning ? std::min(due, state.stepper.nextDue()) : due;
            }
            if (const std::optional<std::uint32_t> tag = fluid_.advance(due)) {
                jobs_[*tag / tagsForEachJob].stepper.trafficEnded(*tag, fluid_.now());
            }
        }
        for (SharedJobState& state : jobs_) {
            state.waits.push_back({0, state.stepsLeft});
            result_.byJob.push_back(std::move(state.waits));
        }
        return std::move(result_);
    }

private:
    void beginStep(SharedJobState& state) {
        // Alone, a job waits for nothing, so its other steps need no simulating.
        state.isRunning = state.stepsLeft > 0 &&
                          (hasBackground_ || std::ranges::count(jobs_, true, &SharedJobState::isRunning) > 1);
        if (state.isRunning) {
            // The first step meets empty queues, so it stands for no other.
            const double most = state.waits.empty() ? 1 : state.stepsLeft;
            state.volume =
                std::clamp(std::floor(slowestStep_ / maxStepsInSlowest / state.usualStep()), 1.0, most);
            state.stepsLeft -= state.volume;
            state.idle = state.volume > 1 ? state.job->idleTimes.mean()
                                          : state.job->idleTimes.quantile(state.random.uniform());
            state.began = fluid_.now();
            state.stepper.begin(state.began, state.idle, state.volume);
            result_.isExtrapolated = result_.isExtrapolated || state.volume > 1;
        }
    }

    /// Starts all that is due. False when no job is left.
    bool settle() {
        for (SharedJobState& state : jobs_) {
            while (state.isRunning && state.stepper.update(fluid_)) {
                const double wait =
                    (fluid_.now() - state.began) / state.volume - state.idle - state.aloneTime;
                state.waits.push_back({wait > 1e-6 * state.aloneTime ? wait : 0, state.volume});
                if (state.stepsLeft > 0 && isWindowFull()) {
                    skipAhead();
                    openWindow();
                }
                beginStep(state);
                if (!state.isRunning) {
                    openWindow();
                }
            }
        }
        return std::ranges::any_of(jobs_, &SharedJobState::isRunning);
    }

    void openWindow() {
        slowestStep_ = 0;
        for (SharedJobState& state : jobs_) {
            state.windowFirst = state.waits.size();
            slowestStep_ = state.isRunning ? std::max(slowestStep_, state.usualStep()) : slowestStep_;
        }
    }

    /// When every job has simulated enough, or one has simulated far more, as it does while it starves
    /// another.
    bool isWindowFull() const {
        double fewest = std::numeric_limits<double>::infinity();
        double most = 0;
        for (const SharedJobState& state : jobs_) {
            const auto simulated = static_cast<double>(state.waits.size() - state.windowFirst);
            fewest = state.isRunning ? std::min(fewest, simulated) : fewest;
            most = std::max(most, simulated);
        }
        return fewest >= windowSteps_ || most >= 2 * maxStepsInSlowest * windowSteps_;
    }

    /// Lets the window stand for all steps up to the one before some job's last.
    void skipAhead() {
        std::vector<double> simulated;
        std::vector<double> stepTimes;
        double span = std::numeric_limits<double>::infinity();
        for (const SharedJobState& state : jobs_) {
            double steps = 0;
            double waited = 0;
            for (const WeightedSample& wait : std::span(state.waits).subspan(state.windowFirst)) {
                steps += wait.weight;
                waited += wait.weight * wait.value;
            }
            simulated.push_back(state.isRunning ? steps : 0);
            stepTimes.push_back(state.usualStep() + waited / std::max(1.0, steps));
            span = simulated.back() > 0 ? std::min(span, (state.stepsLeft - 1) * stepTimes.back()) : span;
        }
        for (std::size_t index = 0; index < jobs_.size(); ++index) {
            SharedJobState& state = jobs_[index];
            const double skipped = std::min(state.stepsLeft - 1, std::round(span / stepTimes[index]));
            if (simulated[index] > 0 && skipped > 0) {
                for (WeightedSample& wait : std::span(state.waits).subspan(state.windowFirst)) {
                    wait.weight *= 1 + skipped / simulated[index];
                }
                state.stepsLeft -= skipped;
                result_.isExtrapolated = true;
            } else if (state.isRunning && std::isfinite(span) && span > 0) {
                // Too slow to finish a step in that time, so the step under way lasts through it.
                state.began -= span;
            }
        }
    }

    FluidNetwork& fluid_;
    bool hasBackground_;
    std::vector<SharedJobState> jobs_;
    double windowSteps_ = 0;
    double slowestStep_ = 0;
    SharingWaits result_;
};

} // namespace

std::vector<double> findOverlapWaits(const SharingJob& job, const SharedNetwork& network,
                                     FluidNetwork& fluid) {
    JobStepper stepper(job, 0);
    simulateAlone(stepper, network, fluid);
    return {stepper.waits().begin(), stepper.waits().end()};
}

SharingWaits findSharingWaits(std::span<const SharingJob> jobs, const SharedNetwork& network, RandomKey key,
                              FluidNetwork& fluid) {
    return SharingSimulation(jobs, network, key, fluid).simulate();
}

} // namespace stallscope
