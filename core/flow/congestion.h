#pragma once

#include "core/flow/max_min.h"
#include "core/flow/queue_rules.h"

#include <map>
#include <utility>

namespace stallscope {

/// What befell a channel's queue.
struct QueueMark {
    bool paused = false;
    /// The share of the packets that found no room.
    double dropped = 0;
};
using QueueMarks = std::map<ChannelId, QueueMark>;

/// A first-order rule for what finite buffers do to max-min rates.
///
/// A sender that gets less than its NIC could send builds a backlog at its bottleneck. Past the switch's
/// limit, PFC pauses the links upstream, one more for each switchful. A paused link serves its ports in turn,
/// so any bystander on it gets no more than the sender does. Without PFC the excess is dropped.
class Congestion {
public:
    /// A demand as a cause of backlog, in bytes of one connection.
    struct Source {
        double outstanding = 0;
        double sent = 0;
        /// Passes played as one.
        double volume = 1;
        bool isSummed = false;
    };

    /// By demand, valid until the next call.
    struct Outcome {
        std::span<const double> rates;
        std::span<const double> wireRates;
        /// Seconds until backlogs have drained enough to look again.
        double holdsFor = std::numeric_limits<double>::infinity();
    };

    Congestion(const Scenario& scenario, const Network& network)
        : network_(network), rules_(scenario, network.fabric()) {}

    const QueueRules& rules() const { return rules_; }
    /// False where no queue can reach its limit, whatever the rates.
    bool mayArise(double fanIn, double messageBytes) const;
    Outcome apply(std::span<const Demand> demands, std::span<const Source> sources,
                  std::span<const double> fairRates, MaxMinSolver& solver);
    /// Those since the last call.
    QueueMarks takeMarks() { return std::exchange(marks_, {}); }

private:
    struct Queue {
        double used = 0;
        /// Of its lowest priority, the highest rate for each weight: flows at that level are held back here.
        std::pair<int, double> top{std::numeric_limits<int>::min(), 0};
        double backlog = 0;
        double ports = 0;
        double draining = 0;
        /// How many links further upstream its pauses reach.
        int reach = 0;
        bool isOverfull = false;
        double dropped = 0;
        /// While it is paused: what a NIC may send through it, and in which class.
        double pausedAt = std::numeric_limits<double>::infinity();
        int pausedClass = 0;
        int hop = -1;
    };

    /// One connection in one plane, or all of a summed flow.
    struct Path {
        std::uint32_t demand = 0;
        std::span<const Share> shares;
        /// How much of a NIC a byte of the flow takes, and how busy that NIC is.
        double nicFraction = 0;
        double nicUsed = 0;
        double nicBusy = 0;
        /// The first hop at which it is held back, if that is in a switch.
        int bottleneck = 0;
    };

    void measure(std::span<const Demand> demands, std::span<const Source> sources);
    bool isHeldBack(const Demand& demand, double rate, ChannelId channel) const;
    void addBacklog(Path& path, const Demand& demand, const Source& source);
    std::optional<double> findOverfull();
    void spreadPauses(const Path& path, int priority, int hop);
    void holdBystanders(std::span<const Demand> demands, MaxMinSolver& solver);
    void dropExcess();

    const Network& network_;
    QueueRules rules_;
    QueueMarks marks_;
    std::vector<Queue> queues_;
    std::vector<ChannelId> touched_;
    std::vector<Path> paths_;
    std::vector<double> rates_;
    std::vector<double> wireRates_;
    std::vector<Demand> capped_;
};

} // namespace stallscope
