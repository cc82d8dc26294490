#pragma once

#include "core/design/requirements.h"

#include <stop_token>

namespace stallscope {

enum class WorkUnit { Token, Step, Request };

/// What one job gets done over a long time, with its failures, checkpoints and restarts.
struct Delivery {
    WorkUnit unit = WorkUnit::Step;
    /// By run, units in a second. 0 for a run that gets nowhere. For requests, one over their mean time.
    std::vector<double> rates;
    /// The mean over the runs.
    double goodput = 0;
    double gpus = 0;
    bool fitsMemory = true;
    /// Why it cannot run, or empty. All rates are then 0.
    std::string problem;

    double meanRate() const;
};

/// Simulates the first runs on the flow engine. Throws Cancelled when stopped.
Delivery measureDelivery(const DesignWorkload& workload, int runs, const std::stop_token& stop);

} // namespace stallscope
