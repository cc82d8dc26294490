#pragma once

#include "core/base/ids.h"

#include <span>
#include <vector>

namespace stallscope {

/// What a GPU does at one moment.
enum class RankState : std::uint8_t {
    /// It is in no job, or has no request to serve.
    Idle,
    Computing,
    Communicating,
    /// It has lost a packet, and has not yet retransmitted it.
    Recovering,
    // It lacks data that a loss, a GPU that started late, or a slower path holds up.
    WaitingForLoss,
    WaitingForGpu,
    WaitingForPath,
    /// As `Activity::Held`.
    Held,
};

constexpr std::size_t rankStates = static_cast<std::size_t>(RankState::Held) + 1;

constexpr bool isWaiting(RankState state) {
    return state >= RankState::WaitingForLoss && state <= RankState::WaitingForPath;
}

/// A time in which one of a rank's connections recovers or waits. Times are seconds.
struct Wait {
    float begin = 0;
    float end = 0;
    /// Who is waited for, at the far end of the chain of dependencies.
    Rank culprit = 0;
    RankState state = RankState::WaitingForLoss;
};

struct RankedWait {
    Rank rank = 0;
    Wait wait;
};

/// Every rank's waits in order of time, without overlaps.
class RankWaits {
public:
    RankWaits() = default;
    /// Where waits overlap, recovering comes first, and then the one that began first.
    RankWaits(std::span<const RankedWait> waits, Rank ranks);

    std::span<const Wait> of(Rank rank) const {
        return std::span(waits_).subspan(first_[rank], first_[rank + 1] - first_[rank]);
    }
    /// Null where the rank does not wait then.
    const Wait* at(Rank rank, float time) const;
    std::span<const Wait> all() const { return waits_; }

private:
    void addRank(std::span<Wait> own);
    void append(Wait wait);

    std::vector<std::uint32_t> first_;
    std::vector<Wait> waits_;
};

} // namespace stallscope
