#pragma once

#include "core/trace/replayed_run.h"

#include <map>

namespace stallscope {

/// The cables behind a run's connections. A stage is routed again when it is first asked for.
class StagePaths {
public:
    StagePaths(const ReplayedRun& run, std::stop_token stop) : run_(run), stop_(std::move(stop)) {}

    /// Its bottleneck first. Where it is spread over a switch's uplinks, the busiest stands for them. Empty
    /// on NVLink.
    std::vector<LinkId> linksOf(std::uint32_t stage, std::uint32_t connection);
    /// The few that a stage keeps busy longest.
    std::vector<LinkId> busiestLinks(std::uint32_t stage);

private:
    struct Routed {
        StageRoutes routes;
        std::vector<Share> shares;
        ChannelTally bytes;
    };

    const Routed& routed(std::uint32_t stage);
    double busyTime(const Routed& stage, ChannelId channel) const;

    const ReplayedRun& run_;
    std::stop_token stop_;
    std::map<std::uint32_t, Routed> stages_;
};

} // namespace stallscope
