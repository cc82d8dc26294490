#pragma once

#include "core/trace/replayed_run.h"
#include "core/trace/step_trace.h"

#include <map>

/// The kernels keep only when each phase ends. The files of this folder go through a phase once more with the
/// same losses, message by message, and log who waits for whom. Times are seconds.

namespace stallscope {

/// Why something is late.
struct Blame {
    /// `Idle` for nothing, and else how a rank waits for it.
    RankState state = RankState::Idle;
    /// A loss in the log, or else a rank.
    std::uint32_t index = 0;

    static Blame lateRank(Rank rank) { return {RankState::WaitingForGpu, rank}; }
    static Blame slowPathOf(Rank sender) { return {RankState::WaitingForPath, sender}; }
    bool isLoss() const { return state == RankState::WaitingForLoss; }
};

/// When something happens.
struct Moment {
    double time = 0;
    /// The same without loss, and with all ranks starting at 0.
    double ideal = 0;
    Blame blame;

    Moment after(double delay) const { return {time + delay, ideal + delay, blame}; }
    void waitFor(const Moment& other) {
        blame = other.time > time ? other.blame : blame;
        time = std::max(time, other.time);
        ideal = std::max(ideal, other.ideal);
    }
};

struct WaitLog {
    struct Entry {
        Rank rank = 0;
        float begin = 0;
        float end = 0;
        Blame blame;
    };

    struct Loss {
        std::uint32_t phase = 0;
        /// Its place in the phase. In an all-to-all, that of a sampled pair like it.
        std::uint32_t index = 0;
        Connection connection;
        double time = 0;
        double delay = 0;
        bool waitsForTimer = true;
        /// What had held its connection up before.
        Blame earlier;
        int repeats = 0;
    };

    struct Flow {
        std::uint32_t phase = 0;
        std::uint32_t index = 0;
        std::vector<std::pair<float, float>> sending;
    };

    /// How much of each list there is.
    struct Size {
        std::size_t entries = 0;
        std::size_t losses = 0;
        std::size_t flows = 0;
    };

    void addWait(Rank rank, double begin, double end, Blame blame) {
        if (begin < end && blame.state != RankState::Idle) {
            entries.push_back({rank, static_cast<float>(begin), static_cast<float>(end), blame});
        }
    }
    Blame addLoss(const Loss& loss);
    Size size() const { return {entries.size(), losses.size(), flows.size()}; }
    /// In what was logged since, moves `end` to `newEnd` and keeps all up to `start` in place.
    void stretch(const Size& since, double start, double end, double newEnd);

    std::vector<Entry> entries;
    std::vector<Loss> losses;
    std::vector<Flow> flows;
    /// True once losses or messages were too many to follow one by one.
    bool isCoarse = false;
};

/// What held each rank up in the trees of a step. Each loss names the one before it.
struct LossChains {
    std::vector<WaitLog::Loss> losses;
    /// By place in `JobPlan::phaseOrder`, and by rank at the end of that phase.
    std::map<std::uint32_t, std::vector<Blame>> blames;
};

} // namespace stallscope
