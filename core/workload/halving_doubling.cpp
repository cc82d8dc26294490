#include "core/workload/halving_doubling.h"

#include "core/workload/stages.h"

#include <bit>

namespace stallscope {
namespace {

/// One group as a power of two of players. Each of the first `extras` plays for its neighbour too.
class Players {
public:
    explicit Players(std::span<const Rank> ranks)
        : ranks_(ranks), count_(std::bit_floor(ranks.size())), extras_(ranks.size() - count_) {}

    std::size_t count() const { return count_; }
    std::size_t extras() const { return extras_; }
    Rank rankOf(std::size_t player) const { return ranks_[player + std::min(player, extras_)]; }
    Rank extraOf(std::size_t player) const { return ranks_[2 * player + 1]; }

    /// The part of a buffer that is due to the players whose numbers equal `player` modulo `period`.
    Bytes shardsOf(Bytes size, std::size_t player, std::size_t period) const {
        const std::size_t shards = count_ / period + (extras_ + period - 1 - player % period) / period;
        return {partOf(size, std::ssize(ranks_)).count * static_cast<std::int64_t>(shards)};
    }

private:
    std::span<const Rank> ranks_;
    std::size_t count_;
    std::size_t extras_;
};

enum class Round { Halving, Doubling, Even };

/// An all-reduce leaves no shard with any rank, so it can halve evenly, and the same rounds serve both ways.
Stage roundStage(const RankLayout& layout, std::span<const Players> groups, Bytes size, std::size_t distance,
                 Round round) {
    ExchangeBuilder exchange(layout);
    for (const Players& players : groups) {
        for (std::size_t player = 0; distance < players.count() && player < players.count(); ++player) {
            const std::size_t partner = player ^ distance;
            const Bytes message =
                round == Round::Even
                    ? partOf(size, static_cast<std::int64_t>(2 * distance))
                    : players.shardsOf(size, round == Round::Halving ? partner : player, 2 * distance);
            exchange.send(players.rankOf(player), players.rankOf(partner), message);
        }
    }
    return exchange.finish();
}

Stage extrasStage(const RankLayout& layout, std::span<const Players> groups, Bytes size, bool inwards,
                  bool whole) {
    ExchangeBuilder exchange(layout);
    for (const Players& players : groups) {
        const Bytes message =
            whole ? size : partOf(size, static_cast<std::int64_t>(players.count() + players.extras()));
        for (std::size_t player = 0; player < players.extras(); ++player) {
            const Rank own = players.rankOf(player);
            const Rank extra = players.extraOf(player);
            exchange.send(inwards ? extra : own, inwards ? own : extra, message);
        }
    }
    return exchange.finish();
}

} // namespace

Schedule halvingDoubling(const CollectiveSpec& collective, const RankLayout& layout,
                         const std::vector<std::vector<Rank>>& groups) {
    const std::vector<Players> players(groups.begin(), groups.end());
    std::size_t most = 1;
    for (const Players& group : players) {
        most = std::max(most, group.count());
    }
    const CollectiveKind kind = collective.kind;

    Schedule schedule;
    schedule.add(extrasStage(layout, players, collective.size, true, kind != CollectiveKind::AllGather));
    const std::size_t firstRound = schedule.order.size();
    for (std::size_t distance = 1; distance < most; distance *= 2) {
        if (kind == CollectiveKind::AllGather) {
            schedule.add(roundStage(layout, players, collective.size, most / 2 / distance, Round::Doubling));
        } else {
            schedule.add(roundStage(layout, players, collective.size, distance,
                                    kind == CollectiveKind::AllReduce ? Round::Even : Round::Halving));
        }
    }
    for (std::size_t at = schedule.order.size(); kind == CollectiveKind::AllReduce && at-- > firstRound;) {
        schedule.order.push_back(schedule.order[at]);
    }
    schedule.add(extrasStage(layout, players, collective.size, false, kind != CollectiveKind::ReduceScatter));
    return schedule;
}

} // namespace stallscope
