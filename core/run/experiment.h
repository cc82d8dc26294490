#pragma once

#include "core/fabric/network.h"
#include "core/run/jitter.h"
#include "core/workload/placement.h"
#include "core/workload/rank_layout.h"

#include <memory>
#include <stop_token>
#include <vector>

namespace stallscope {

struct CompiledJob {
    RankLayout layout;
    JobPlan plan;
    Jitter jitter;

    /// In one step, with jitter, and with any idle GPUs counted in.
    Seconds meanComputePerGpu() const {
        return plan.computePerStep() * jitter.mean() * plan.ranks / layout.ranks();
    }
};

/// All that every run of a scenario has in common. Immutable, so threads share it.
struct Experiment {
    /// Throws InputError for a scenario that cannot run, and Cancelled when stopped.
    explicit Experiment(const Scenario& source, const std::stop_token& stop = {});
    /// On a given fabric, which stands in for the scenario's own topology unless it is null.
    Experiment(Scenario source, std::shared_ptr<const Fabric> givenFabric, const std::stop_token& stop = {});

    RandomKey keyOfRun(int run) const { return RandomKey(scenario.seed) / run; }
    bool serves(std::size_t job) const { return scenario.jobs[job].workload == Workload::Inference; }
    /// True when placement or faults are drawn for each run.
    bool drawsForEachRun() const { return allocation.isRandom() || hasRandomFaults; }
    /// False when every run has the same paths and rates, and differs only in its steps.
    bool variesByRun() const { return network.hashesFlows() || drawsForEachRun(); }
    /// True when what differs between runs in fact differs between steps, as flowlets' paths do.
    bool repicksPathsEachStep(std::size_t job) const;

    Scenario scenario;
    std::shared_ptr<const Fabric> fabric;
    /// Without faults.
    Network network;
    bool hasRandomFaults;
    Allocation allocation;
    std::vector<CompiledJob> jobs;
};

} // namespace stallscope
