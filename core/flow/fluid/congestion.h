#pragma once

#include "core/flow/fluid/bursts.h"
#include "core/flow/fluid/pauses.h"

#include <map>
#include <optional>
#include <utility>

namespace stallscope {

/// What happened to a port's queue.
struct QueueMark {
    bool paused = false;
    /// The share of the packets that found no room.
    double dropped = 0;
    /// True when packets wait in it for longer than the timeout.
    bool outlastsTimer = false;
};
using QueueMarks = std::map<PortId, QueueMark>;

/// What finite buffers do to max-min rates. docs/model/congestion.md gives the rules.
class Congestion {
public:
    /// What a demand meets on its way.
    struct QueueEffect {
        /// Seconds behind what stands in the queues now.
        double wait = 0;
        bool isMarked = false;
    };
    /// By demand, valid until the next call.
    struct Outcome {
        std::span<const double> rates;
        std::span<const double> wireRates;
        std::span<const QueueEffect> queueEffects;
        /// Seconds until backlogs have drained enough to look again.
        double holdsFor = std::numeric_limits<double>::infinity();
    };

    /// Only between jobs do queues below their limit matter, and DCQCN's slow recovery.
    enum class Scope { OneJob, SeveralJobs };

    Congestion(const Scenario& scenario, const Network& network, Scope scope, std::stop_token stop)
        : network_(network), scope_(scope), stop_(std::move(stop)), rules_(scenario, network.fabric()),
          pauses_(network, rules_) {}
    Congestion(const Congestion&) = delete;
    Congestion& operator=(const Congestion&) = delete;

    const QueueRules& rules() const { return rules_; }
    /// False where no queue can matter, whatever the rates of that many traffics.
    bool mayArise(int traffics, double fanIn, double messageBytes) const;
    /// Gives nothing when the rates stand and no demand meets anything.
    std::optional<Outcome> apply(std::span<const Demand> demands, std::span<const BacklogSource> sources,
                                 std::span<const double> fairRates, MaxMinSolver& solver);
    /// Those since the last call.
    QueueMarks takeMarks() { return std::exchange(marks_, {}); }
    /// True once a flow has met a deep queue while other traffic was under way.
    bool hasMixedTraffic() const { return hasMixedTraffic_; }

private:
    // Those that give a bool say whether they found or changed anything.
    bool findOverfull();
    void dropExcess();
    bool shareByPort(MaxMinSolver& solver);
    bool capByPauses(std::span<const BacklogSource> sources, bool meetsOthers);
    bool capByBursts(std::span<const BacklogSource> sources);
    void countCompetingBacklog();
    bool cap(std::uint32_t demand, double rate);
    void solve(MaxMinSolver& solver);
    bool findQueueEffects();
    double droppedShare(PortId port) const;

    const Network& network_;
    Scope scope_;
    std::stop_token stop_;
    QueueRules rules_;
    QueueMarks marks_;
    Backlogs backlogs_;
    Pauses pauses_;
    Bursts bursts_;
    // By demand.
    std::vector<Demand> capped_;
    std::vector<double> rates_;
    std::vector<double> wireRates_;
    std::vector<QueueEffect> queueEffects_;
    double holdsFor_ = 0;
    bool hasMixedTraffic_ = false;
};

} // namespace stallscope
