#include "core/trace/rank_waits.h"

#include <algorithm>
#include <numeric>

namespace stallscope {

RankWaits::RankWaits(std::span<const RankedWait> waits, Rank ranks) {
    // Sorted by counting, since there may be millions.
    std::vector<std::uint32_t> starts(ranks + 1);
    for (const RankedWait& own : waits) {
        ++starts[own.rank];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Wait> byRank(waits.size());
    for (const RankedWait& own : waits) {
        byRank[--starts[own.rank]] = own.wait;
    }
    for (Rank rank = 0; rank < ranks; ++rank) {
        first_.push_back(static_cast<std::uint32_t>(waits_.size()));
        addRank(std::span(byRank).subspan(starts[rank], starts[rank + 1] - starts[rank]));
    }
    first_.push_back(static_cast<std::uint32_t>(waits_.size()));
    waits_.shrink_to_fit();
}

const Wait* RankWaits::at(Rank rank, float time) const {
    const std::span<const Wait> own = of(rank);
    const auto found = std::ranges::upper_bound(own, time, {}, &Wait::end);
    return found != own.end() && found->begin <= time ? &*found : nullptr;
}

void RankWaits::addRank(std::span<Wait> own) {
    std::ranges::sort(own, {}, [](const Wait& wait) {
        return std::tuple(wait.state != RankState::Recovering, wait.begin, wait.end, wait.culprit);
    });
    const auto firstOther = std::ranges::partition_point(
        own, [](const Wait& wait) { return wait.state == RankState::Recovering; });
    auto recovery = own.begin();
    for (const Wait& wait : std::span(firstOther, own.end())) {
        for (; recovery != firstOther && recovery->begin < wait.end; ++recovery) {
            append({wait.begin, recovery->begin, wait.culprit, wait.state});
            append(*recovery);
        }
        append(wait);
    }
    std::for_each(recovery, firstOther, [this](const Wait& wait) { append(wait); });
}

/// Adds the part that lies after the rank's last wait.
void RankWaits::append(Wait wait) {
    Wait* last = waits_.size() > first_.back() ? &waits_.back() : nullptr;
    wait.begin = last ? std::max(wait.begin, last->end) : wait.begin;
    if (wait.end <= wait.begin) {
        return;
    }
    if (last != nullptr && last->end == wait.begin && last->culprit == wait.culprit &&
        last->state == wait.state) {
        last->end = wait.end;
    } else {
        waits_.push_back(wait);
    }
}

} // namespace stallscope
