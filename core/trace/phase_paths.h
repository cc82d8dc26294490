#pragma once

#include "core/trace/replayed_run.h"

#include <map>

namespace stallscope {

/// The cables behind a run's connections. A phase is routed again when it is first asked for.
class PhasePaths {
public:
    PhasePaths(const ReplayedRun& run, std::stop_token stop) : run_(run), stop_(std::move(stop)) {}

    /// Its bottleneck first. Where it is spread over a switch's uplinks, the busiest stands for them. Empty
    /// on NVLink.
    std::vector<LinkId> linksOf(std::uint32_t phase, std::uint32_t connection);
    /// The few that a phase keeps busy longest.
    std::vector<LinkId> busiestLinks(std::uint32_t phase);

private:
    struct Routed {
        PhaseRoutes routes;
        std::vector<Share> shares;
        PortTally bytes;
    };

    const Routed& routed(std::uint32_t phase);
    double busyTime(const Routed& phase, PortId port) const;

    const ReplayedRun& run_;
    std::stop_token stop_;
    std::map<std::uint32_t, Routed> phases_;
};

} // namespace stallscope
