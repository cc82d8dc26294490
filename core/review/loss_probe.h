#pragma once

#include "core/availability/failure_rates.h"
#include "core/scenario/scenario.h"

#include <functional>
#include <map>
#include <stop_token>

namespace stallscope {

/// One job in one run, or on average.
struct RunUnderLoss {
    /// Of the mean step or request, with its share of any checkpoints and restarts. Unset when none finishes.
    std::optional<double> time;
    /// The same without that share.
    double step = 0;
    double stall = 0;
    /// That the run, or a request, fails for good.
    double failure = 0;
    /// In a step.
    double lossTrials = 0;
    double losses = 0;
};

/// Simulates the first runs of one scenario at any loss rate, on the flow engine, and each of them only once.
/// Throws InputError for a scenario that cannot run, and Cancelled when stopped.
class LossProbe {
public:
    /// `lossyLink` is the fault whose rate varies. Unset, the scenario's own loss rate does.
    LossProbe(Scenario scenario, std::size_t job, std::stop_token stop,
              std::optional<std::size_t> lossyLink = {});

    const Scenario& scenario() const { return scenario_; }
    const JobSpec& job() const { return scenario_.jobs[job_]; }

    std::span<const RunUnderLoss> simulate(double rate, int runs);
    /// Over the runs in which a step finishes.
    RunUnderLoss meanAt(double rate, int runs);

private:
    Scenario scenario_;
    std::size_t job_;
    std::stop_token stop_;
    std::optional<std::size_t> lossyLink_;
    std::shared_ptr<const Fabric> fabric_;
    /// From the first run at a rate of 0, so that every rate meets the same failures.
    std::optional<FailureRates> failures_;
    std::map<double, std::vector<RunUnderLoss>> byRate_;
};

/// True for a training job among others. Simulating them too costs a hundred times as much, and their draws
/// move a step by about as much as the usual target.
bool leavesOthersIdle(const Scenario& scenario, std::size_t job);
/// Where that holds, the other jobs keep their GPUs, so that this one keeps its place, and send nothing.
Scenario withOthersIdle(Scenario scenario, std::size_t job);

} // namespace stallscope
