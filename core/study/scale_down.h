#pragma once

#include "core/scenario/scenario.h"

#include <stop_token>
#include <string>
#include <vector>

namespace stallscope {

/// A scenario that the packet engine can simulate in a given time.
struct ScaleDown {
    Scenario scenario;
    /// What was scaled down, such as "4 runs in place of 1,000". Empty when the scenario fits whole.
    std::vector<std::string> changes;
    /// The estimated CPU time of the scenario as it was given, and as it is now.
    Seconds fullCost{};
    Seconds cost{};
    /// Why the whole could not be simulated however long one waited, or empty.
    std::string overLimit;

    /// "In full it would take about 46 days of CPU, so both engines simulate 4 runs in place of 1,000, …"
    /// Empty when nothing was scaled down.
    std::string statement() const;
};

/// Cuts first what changes the physics least: runs and steps, then sizes and compute alike, then GPUs.
/// Throws InputError for a scenario that cannot run, and Cancelled when stopped.
ScaleDown scaleDownForPackets(const Scenario& scenario, Seconds budget, const std::stop_token& stop = {});

} // namespace stallscope
