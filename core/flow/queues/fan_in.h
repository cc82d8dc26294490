#pragma once

#include "core/flow/queues/executions.h"

namespace stallscope {

/// Equal queue pairs that meet at one port and nowhere else. A large job has many ports like each other, and
/// the next run has them again, so the outcome is worth keeping. Times are seconds.
struct FanIn {
    static constexpr double maxSampledPairs = 32;

    /// Brings ports that differ little to the same values.
    FanIn rounded() const;
    /// What the port takes for all of them.
    double portTime() const { return queuePairs * bytes / (capacity * links); }
    double maxMinTime() const { return portTime() * std::max({1.0, nicShare, paceShare}); }
    /// False where the queue reaches no threshold and no timer fires, so that max-min rates hold.
    bool needsSimulating(const QueueSetting& setting) const;
    QueueSample sample(const QueueSetting& setting) const;

    // NOLINTNEXTLINE(modernize-use-nullptr,readability-implicit-bool-conversion): clang-tidy 14 misreads it
    auto operator<=>(const FanIn&) const = default;

    double queuePairs = 1;
    /// Of each, on the wire.
    double bytes = 0;
    double messages = 1;
    double mostUnderWay = std::numeric_limits<double>::infinity();
    double packetBytes = 0;
    double roundTrip = 0;
    /// In packets.
    double window = 0;
    /// What a sender takes without the port, as shares of `portTime`: for its NIC, as its collective hands
    /// the messages over, and at the least.
    double nicShare = 1;
    double paceShare = 0;
    double soloShare = 0;
    /// True where each NIC has many of them, and so can give one the time that another leaves.
    bool sharesNics = false;
    /// Of one link, in bytes a second.
    double capacity = 0;
    double links = 1;
    /// The queues like that of one link in its switch.
    double likeQueues = 1;
    /// ECN's levels at the port, and its switch's buffer.
    double markFrom = 0;
    double markAll = 0;
    double buffer = 0;
    PhaseSchedule schedule;
};

} // namespace stallscope
