#pragma once

#include "core/flow/fluid/backlogs.h"

namespace stallscope {

/// How far PFC's pauses spread from the backlogs. A switch holds up to XOFF for each port that feeds it. What
/// finds no room there pauses that port, and stands in the switch before.
class Pauses {
public:
    Pauses(const Network& network, const QueueRules& rules) : network_(network), rules_(rules) {}

    /// Moves what stands in the queues upstream with the pauses.
    void spread(Backlogs& backlogs, std::span<const BacklogSource> sources, std::span<const double> rates,
                const std::stop_token& stop);

    /// The ports that are paused.
    std::span<const PortId> ports() const { return paused_; }
    /// Seconds until the average pause has receded.
    double meanLength() const { return lengths_ / pausedLinks_; }
    /// A paused link serves its ports in turn, so a victim flow gets no more than the NIC that caused the
    /// pause.
    double maxRateOf(const Backlogs& backlogs, const Backlogs::Path& path) const;

private:
    /// A port as the switch at its far end sees it. Sizes are bytes.
    struct Ingress {
        double backlog = 0;
        double standing = 0;
        double draining = 0;
        /// What the slowest NIC that sends its backlog over it gets.
        double nicRate = std::numeric_limits<double>::infinity();
        TrafficClass trafficClass;
        /// The shares of the two sizes that find no room.
        double spilled = 0;
        double standingSpilled = 0;
        /// What is left of a victim flow's rate on a port that carries more than its switch's others.
        double squeeze = 1;
        /// The hop whose backlog it got last.
        int lastFedAt = 0;
    };
    /// The part of a path's backlog that has not found room yet, and the hop that it has come back to.
    struct Remainder {
        int hop = 0;
        double backlog = 0;
        double standing = 0;
    };

    void feed(Backlogs& backlogs, std::size_t index, int hop, double rate, double volume);
    void fillSwitches(const Backlogs& backlogs);
    void moveUpstream(Backlogs& backlogs, std::size_t index, int hop);

    const Network& network_;
    const QueueRules& rules_;
    /// By the queues' slot, and by path.
    std::vector<Ingress> ingress_;
    std::vector<Remainder> remainders_;
    /// Those that were fed at the current hop.
    std::vector<PortId> fed_;
    std::vector<PortId> paused_;
    /// The same by port, to ask without a look at the queue.
    std::vector<bool> isPaused_;
    double lengths_ = 0;
    double pausedLinks_ = 0;
};

} // namespace stallscope
