#pragma once

#include "core/study/result.h"

#include <functional>
#include <optional>
#include <stop_token>

namespace stallscope {

struct PacketOptions {
    /// 0 uses every core. The results do not depend on it.
    int threads = 0;
    /// True to get `Result::recording`.
    bool records = false;
    /// Gets the share of the work that is done, ten times a second, on the calling thread.
    std::function<void(double)> onProgress;
    /// As `StudyOptions::fabric`.
    std::shared_ptr<const Fabric> fabric;
};

/// One scenario on the same placements, faults, hashes and jitter. Only the losses are drawn apart.
struct BothResults {
    std::shared_ptr<const Result> flow;
    std::shared_ptr<const Result> packet;
};

/// Simulates all runs on both engines, however long that takes: see scale_down.h. Gives nothing when stopped.
/// Throws InputError for a scenario that cannot run or is over the packet engine's limits.
std::optional<BothResults> simulateOnBothEngines(const Scenario& scenario, const PacketOptions& options = {},
                                                 const std::stop_token& stop = {});

} // namespace stallscope
