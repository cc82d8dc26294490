#pragma once

#include "core/flow/fluid/traffic_loop.h"
#include "core/flow/queues/switch_queues.h"
#include "core/flow/queues/train_sender.h"

#include <stop_token>

namespace stallscope {

/// Carries a sample's traffic through queues that fill and drain, in ticks of about a round trip. Once its
/// work passes the budget, it skips ahead at the rates that it has measured. docs/model/congestion.md has the
/// method.
class QueueNetwork final : public TrafficLoop {
public:
    /// Work is counted in trains that cross a port, at some 25 ns each.
    QueueNetwork(const QueueSetting& setting, const QueueSample& sample, double budget, RandomKey key,
                 std::stop_token stop);
    QueueNetwork(const QueueNetwork&) = delete;
    QueueNetwork& operator=(const QueueNetwork&) = delete;

    /// The traffic must be one of the sample's. If it is under way already, both end together.
    void start(const Traffic& traffic, const Admission& admission) override;
    /// The same, with a delay in seconds for each queue pair of the sample.
    void startAfter(std::size_t traffic, const Admission& admission, std::span<const double> delays);
    std::optional<TrafficEnd> advance(double until) override;
    void cancel(std::uint32_t tag) override;
    double now() const override { return clock_ + skipped_; }
    bool isOverBudget() const override { return work() > budget_; }

    /// When a queue pair last delivered all that it had.
    double finishOf(std::size_t pair) const { return pairs_[pair].finish; }
    /// True once any has run out of retries, which it can do while its last packets are on the wire.
    bool hasFailed() const { return hasFailed_; }
    Retransmission retransmission() const;
    /// Without what was skipped.
    double simulatedTime() const { return clock_; }
    double work() const { return visits_ + queues_.hops(); }
    const SwitchQueues& queues() const { return queues_; }

private:
    struct PairState {
        TrainSender sender;
        bool isUnderWay = false;
        double offer = 0;
        double finish = 0;
        /// At the start of the measurement.
        std::int64_t deliveredBefore = 0;
        /// The packets that a skip may take off it, and in how long it would deliver them.
        double left = 0;
        double timeLeft = 0;
    };
    struct TrafficState {
        /// Its part of the pairs.
        std::uint32_t first = 0;
        std::uint32_t count = 0;
        std::uint32_t pairsLeft = 0;
        std::vector<std::uint32_t> tags;
        double started = 0;
        double finish = 0;
        /// Executions that follow the one under way.
        double repeatsLeft = 0;
    };
    /// The queue pairs of one NIC port.
    struct Nic {
        std::uint32_t port = 0;
        std::vector<std::uint32_t> pairs;
    };

    double shortestTick() const { return rules_.tick / 16; }
    void tick(double end);
    void sendFrom(const Nic& nic, double end);
    double weightAtNic(std::uint32_t pair) const;
    double levelAt(const Nic& nic, double capacity) const;
    void deliver();
    void finishPair(std::uint32_t index, double time);
    void abandon(TrafficState& traffic);
    void fail(TrafficState& traffic);
    void reportEnd(TrafficState& traffic, bool hasFailed);
    void beginMeasuring();
    void extendMeasuring();
    double measureRates();
    double spanToSkip(double until) const;
    void skipAhead(double until);

    const QueueSample& sample_;
    std::stop_token stop_;
    double budget_;
    TransportRules rules_;
    /// The longest that a port may take over the trains of one tick.
    double longestTurn_;
    Trains trains_;
    RandomStream random_;
    SwitchQueues queues_;
    std::vector<PairState> pairs_;
    std::vector<TrafficState> traffics_;
    std::vector<Nic> nics_;
    std::vector<TrafficEnd> ended_;
    /// The time that has been simulated, and that which has been skipped.
    double clock_ = 0;
    double skipped_ = 0;
    /// The next tick's length.
    double tick_ = rules_.tick;
    /// When a sender can next act.
    double wake_ = 0;
    double visits_ = 0;
    bool hasFailed_ = false;
    /// Where the measurement of the rates began, and the work and the time after which it ends.
    double measuredFrom_ = 0;
    double measuredUntil_ = 0;
    double measuredAtLeastUntil_ = 0;
    bool isExtended_ = false;
    /// The work at the end of the last measurement in which a packet was delivered.
    double lastProgress_ = 0;
    /// Packets a second in the measurement before, unless the traffic has changed since.
    double lastRate_ = 0;
};

} // namespace stallscope
