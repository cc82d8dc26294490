#include "core/packet/jobs/phase_tracker.h"

#include <algorithm>

namespace stallscope {
namespace {

class TrainingDriver final : public JobDriver {
public:
    TrainingDriver(RunState& run, Messenger& messenger, const WiredJob& job, PacketJobRun& record)
        : run_(run), job_(job), plan_(job.compiled->plan), record_(record), tracker_(messenger, job),
          followers_(plan_.nodes.size()), factors_(plan_.ranks), places_(plan_.nodes.size() * plan_.ranks) {
        for (std::uint32_t node = 0; node < plan_.nodes.size(); ++node) {
            for (const std::uint32_t earlier : plan_.nodes[node].after) {
                followers_[earlier].push_back(node);
            }
        }
        record.nodeTimes.resize(plan_.nodes.size());
    }

    /// Each step starts so, with the jitter that the flow engine gives it.
    void start() override {
        const RandomKey key = run_.key / job_.index / record_.steps.size();
        job_.drawFactors(key, 0, factors_);
        stepStart_ = run_.now();
        lossesBefore_ = job_.losses();
        nodesLeft_ = plan_.nodes.size();
        nodes_.assign(plan_.nodes.size(), {});
        for (std::uint32_t node = 0; node < plan_.nodes.size(); ++node) {
            const std::vector<std::uint32_t>& after = plan_.nodes[node].after;
            for (Rank rank = 0; rank < plan_.ranks; ++rank) {
                placeOf(node, rank) = {.waitsFor = std::max<std::size_t>(1, after.size())};
                if (after.empty()) {
                    wakeAt(run_.now() + job_.drawHostStall(key, rank), node, rank);
                }
            }
        }
    }

    /// A rank's host stall before the step, its launch of a collective, or its time in another node, is over.
    void wake(std::uint32_t id) override {
        const std::uint32_t node = id / plan_.ranks;
        if (places_[id].waitsFor > 0) {
            arrive(node, id % plan_.ranks);
        } else if (plan_.nodes[node].kind == NodeKind::Collective) {
            enterNextPhase(node, id % plan_.ranks);
        } else {
            leave(node, id % plan_.ranks);
        }
    }

    void messageSent(ConnectionId id, std::uint32_t tag) override { goOn(tracker_.messageSent(id, tag)); }
    void messageArrived(ConnectionId id, std::uint32_t tag) override {
        goOn(tracker_.messageArrived(id, tag));
    }
    bool isDone() const override { return std::ssize(record_.steps) == job_.spec->steps; }

private:
    /// One rank at one node.
    struct Place {
        std::size_t waitsFor = 0;
        std::uint32_t nextExecution = 0;
        /// The repeats that it has launched.
        std::uint32_t launches = 0;
        Ticks arrival{};
    };
    struct NodeProgress {
        std::uint32_t arrived = 0;
        std::uint32_t left = 0;
        Ticks lastArrival{};
        /// From its last rank's arrival until the last has left.
        Ticks time{};
    };

    Place& placeOf(std::uint32_t node, Rank rank) { return places_[node * plan_.ranks + rank]; }
    void wakeAt(Ticks time, std::uint32_t node, Rank rank) {
        run_.events.at(time, EventKind::Wake, node * plan_.ranks + rank, job_.index);
    }

    void arrive(std::uint32_t node, Rank rank) {
        Place& place = placeOf(node, rank);
        if (--place.waitsFor > 0) {
            return;
        }
        place.arrival = nodes_[node].lastArrival = run_.now();
        const bool isLast = ++nodes_[node].arrived == plan_.ranks;
        const PlanNode& own = plan_.nodes[node];
        if (own.kind == NodeKind::Compute) {
            wakeAt(run_.now() + toTicks(own.compute * factors_[rank]), node, rank);
        } else if (own.kind == NodeKind::Collective) {
            enterNextPhase(node, rank);
        } else if (isLast) {
            idleInBubble(node);
        }
    }

    /// Its length follows from what the busy nodes took in this step.
    void idleInBubble(std::uint32_t node) {
        Seconds bubble{};
        for (std::size_t index = 0; index < plan_.nodes.size(); ++index) {
            const PlanNode& busy = plan_.nodes[index];
            bubble += busy.bubbleShare *
                      (busy.kind == NodeKind::Compute ? busy.compute : Seconds{nodes_[index].time});
        }
        for (Rank rank = 0; rank < plan_.ranks; ++rank) {
            wakeAt(placeOf(node, rank).arrival + toTicks(bubble), node, rank);
        }
    }

    void enterNextPhase(std::uint32_t node, Rank rank) {
        const std::span<const std::uint32_t> phases = plan_.phasesOf(plan_.nodes[node]);
        for (std::uint32_t& next = placeOf(node, rank).nextExecution;
             next < phases.size() * plan_.nodes[node].repeats;) {
            if (const Seconds launch = plan_.nodes[node].launch;
                launch.count() > 0 && placeOf(node, rank).launches * phases.size() == next) {
                ++placeOf(node, rank).launches;
                wakeAt(run_.now() + toTicks(launch), node, rank);
                return;
            }
            const std::uint32_t execution = next++;
            if (tracker_.enter(node, execution, phases[execution % phases.size()], rank)) {
                return;
            }
        }
        leave(node, rank);
    }

    void goOn(const std::optional<PhaseTracker::FinishedRank>& finished) {
        if (finished) {
            enterNextPhase(finished->node, finished->rank);
        }
    }

    void leave(std::uint32_t node, Rank rank) {
        NodeProgress& progress = nodes_[node];
        progress.time = run_.now() - progress.lastArrival;
        if (++progress.left == plan_.ranks && --nodesLeft_ == 0) {
            passBarrier();
            return;
        }
        for (const std::uint32_t follower : followers_[node]) {
            arrive(follower, rank);
        }
    }

    void passBarrier() {
        record_.steps.push_back({inSeconds(run_.now() - stepStart_), job_.losses() - lossesBefore_});
        for (std::size_t node = 0; node < nodes_.size(); ++node) {
            record_.nodeTimes[node] += inSeconds(nodes_[node].time);
        }
        if (!isDone()) {
            start();
        }
    }

    RunState& run_;
    const WiredJob& job_;
    const JobPlan& plan_;
    PacketJobRun& record_;
    PhaseTracker tracker_;
    std::vector<std::vector<std::uint32_t>> followers_;
    std::vector<double> factors_;
    /// By node and rank.
    std::vector<Place> places_;
    std::vector<NodeProgress> nodes_;
    std::size_t nodesLeft_ = 0;
    Ticks stepStart_{};
    double lossesBefore_ = 0;
};

} // namespace

std::unique_ptr<JobDriver> makeTrainingDriver(RunState& run, Messenger& messenger, const WiredJob& job,
                                              PacketJobRun& record) {
    return std::make_unique<TrainingDriver>(run, messenger, job, record);
}

} // namespace stallscope
