#pragma once

#include "core/flow/stage_routes.h"
#include "core/flow/stage_timing.h"

namespace stallscope {

/// Routes a stage, plays it alone on the network, and records what each connection gets.
class StageTimer {
public:
    /// It resets `fluid` for each stage, and so can share it.
    StageTimer(FluidNetwork& fluid, std::stop_token stop) : stop_(std::move(stop)), fluid_(fluid) {}

    /// Reuses the memory of `timing`. Without `withLosses`, it has no mishaps.
    void time(const Stage& stage, const JobRoutes& routes, bool withLosses, StageTiming& timing);

private:
    void timeConnections(const Stage& stage, const JobRoutes& routes, StageTiming& timing);
    void addStrandFlows(const Stage& stage, const JobRoutes& routes, StageTiming& timing);
    void addSingleFlows(const Stage& stage, const JobRoutes& routes, StageTiming& timing);
    void addAllToAllFlow(const Stage& stage, const JobRoutes& routes, StageTiming& timing);
    void playAlone(const JobRoutes& routes, StageTiming& timing);
    void shareOutTime(const Stage& stage, StageTiming& timing);
    void addStragglers(const Stage& stage, const JobRoutes& routes, StageTiming& timing);

    std::stop_token stop_;
    FluidNetwork& fluid_;
    StageRoutes routes_;
    ChannelTally queues_;
    std::vector<double> durations_; ///< by flow
};

} // namespace stallscope
