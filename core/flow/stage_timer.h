#pragma once

#include "core/flow/channel_tally.h"
#include "core/flow/job_routes.h"
#include "core/flow/stage_timing.h"
#include "core/flow/wire.h"

namespace stallscope {

/// Routes a stage, plays it alone on the network, and records what each connection gets.
class StageTimer {
public:
    explicit StageTimer(const std::stop_token& stop) : stop_(stop), fluid_(stop) {}

    /// Reuses the memory of `timing`.
    void time(const Stage& stage, const JobRoutes& routes, StageTiming& timing);

private:
    struct Route {
        std::uint32_t firstShare = 0;
        std::uint32_t shareCount = 0;
        int links = 0;
        /// Seconds on the wire: alone, and beside one message of every other connection.
        double alone = 0;
        double crowded = 0;
        std::uint32_t flow = noId;
    };

    void routeConnections(const Stage& stage, const JobRoutes& routes, StageTiming& timing);
    void measureRoutes(const Stage& stage, const JobRoutes& routes, StageTiming& timing);
    void addStrandFlows(const Stage& stage, const JobRoutes& routes, StageTiming& timing);
    void addSingleFlows(const Stage& stage, const JobRoutes& routes, StageTiming& timing);
    void addAllToAllFlow(const Stage& stage, const JobRoutes& routes, StageTiming& timing);
    void playAlone(const Stage& stage, const JobRoutes& routes, StageTiming& timing);
    void addMishaps(const Stage& stage, const JobRoutes& routes, StageTiming& timing) const;

    std::stop_token stop_;
    FluidNetwork fluid_;
    ChannelTally load_;
    ChannelTally queues_;
    std::vector<WireMessage> messages_; ///< by strand
    std::vector<Route> routes_;         ///< by connection
    std::vector<double> durations_;
};

} // namespace stallscope
