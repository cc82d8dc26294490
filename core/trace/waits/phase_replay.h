#pragma once

#include "core/trace/waits/wait_log.h"

namespace stallscope {

/// The most work that one execution of a phase may take.
struct ReplayBudget {
    /// A cell is one or several messages on one connection.
    double cells = 0;
    double losses = 0;
    double waits = 0;
    double flows = 0;
};

struct PhaseLoss {
    StallEvent event;
    bool waitsForTimer = true;
    /// How often the same data has been lost before.
    int repeats = 0;
};

/// One execution of a phase in a replayed step, on its way into the log.
class PhaseReplay {
public:
    /// `blames` says by rank why it is late, and is brought up to the end of the phase.
    PhaseReplay(const ReplayedRun& replayed, const StepLog& steps, const PlanNode& node,
                std::uint32_t executed, const ReplayBudget& allowed, std::span<Blame> blamed, WaitLog& into,
                std::stop_token stopToken);

    /// When the rank can send its first message.
    Moment startOf(Rank rank) const { return {span.begin[rank] + launch_, 0, blames[rank]}; }
    Rank lastToStart(std::span<const Rank> ranks) const;
    /// The losses of `count` connections from `first` on, by connection and then by message.
    std::span<PhaseLoss> lossesOn(std::uint32_t first, std::uint32_t count);
    /// True for the even sample of connections whose traffic is drawn.
    bool follows(std::uint32_t index) const;

    /// The rank whose NIC sends on a connection.
    Rank senderOf(std::uint32_t index) const { return run.endsOf(phase.connections[index]).first; }
    /// For a rank, and for those on its node whose NICs the phase leaves unused.
    void addWait(Rank rank, double begin, double end, Blame blame);
    Blame addLoss(const PhaseLoss& loss, double time, Blame earlier);
    /// Says that a rank's NIC has nothing more to send or receive on one of its connections.
    void addDone(Rank rank, const Moment& moment) { done_[rank].waitFor(moment); }
    /// The ranks leave the phase together, which those wait for that are done sooner.
    void leaveTogether(std::span<const Rank> ranks, const Moment& end);
    /// For a group that has no connection to follow.
    void waitForLastToStart(std::span<const Rank> ranks);

    const ReplayedRun& run;
    const std::uint32_t execution;
    const std::uint32_t phaseIndex;
    const Phase& phase;
    const PhaseTiming& timing;
    const StepLog::Span& span;
    const ReplayBudget budget;
    const std::span<Blame> blames;
    WaitLog& log;
    const std::stop_token stop;

private:
    void listLosses(bool stretches);
    void listTimeouts(const PhaseLosses& losses);
    void findUnusedNics();

    double launch_;
    std::vector<PhaseLoss> losses_;
    /// By rank: the next on its node that waits whenever it does.
    std::vector<Rank> follower_;
    std::vector<Moment> done_;
};

// One for each shape of phase.
void logRing(PhaseReplay& replay);
void logTree(PhaseReplay& replay);
void logExchange(PhaseReplay& replay);
void logAllToAll(PhaseReplay& replay);

} // namespace stallscope
