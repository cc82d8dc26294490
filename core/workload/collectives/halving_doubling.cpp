#include "core/workload/collectives/halving_doubling.h"

#include "core/workload/collectives/phases.h"

#include <bit>

namespace stallscope {
namespace {

/// One group as a power of two of participants. Each of the first `extras` acts for its neighbour too.
class Participants {
public:
    explicit Participants(std::span<const Rank> ranks)
        : ranks_(ranks), count_(std::bit_floor(ranks.size())), extras_(ranks.size() - count_) {}

    std::size_t count() const { return count_; }
    std::size_t extras() const { return extras_; }
    Rank rankOf(std::size_t participant) const {
        return ranks_[participant + std::min(participant, extras_)];
    }
    Rank extraOf(std::size_t participant) const { return ranks_[2 * participant + 1]; }

    /// The part of a buffer that is due to the participants whose numbers equal `participant` modulo
    /// `period`.
    Bytes shardsOf(Bytes size, std::size_t participant, std::size_t period) const {
        const std::size_t shards = count_ / period + (extras_ + period - 1 - participant % period) / period;
        return {partOf(size, std::ssize(ranks_)).count * static_cast<std::int64_t>(shards)};
    }

private:
    std::span<const Rank> ranks_;
    std::size_t count_;
    std::size_t extras_;
};

enum class Round { Halving, Doubling, Even };

/// An all-reduce leaves no shard with any rank, so it can halve evenly, and the same rounds serve both ways.
Phase roundPhase(const RankLayout& layout, std::span<const Participants> groups, Bytes size,
                 std::size_t distance, Round round) {
    ExchangeBuilder exchange(layout);
    for (const Participants& participants : groups) {
        for (std::size_t participant = 0;
             distance < participants.count() && participant < participants.count(); ++participant) {
            const std::size_t partner = participant ^ distance;
            const Bytes message =
                round == Round::Even
                    ? partOf(size, static_cast<std::int64_t>(2 * distance))
                    : participants.shardsOf(size, round == Round::Halving ? partner : participant,
                                            2 * distance);
            exchange.send(participants.rankOf(participant), participants.rankOf(partner), message);
        }
    }
    return exchange.finish();
}

Phase extrasPhase(const RankLayout& layout, std::span<const Participants> groups, Bytes size, bool inwards,
                  bool whole) {
    ExchangeBuilder exchange(layout);
    for (const Participants& participants : groups) {
        const Bytes message =
            whole ? size
                  : partOf(size, static_cast<std::int64_t>(participants.count() + participants.extras()));
        for (std::size_t participant = 0; participant < participants.extras(); ++participant) {
            const Rank own = participants.rankOf(participant);
            const Rank extra = participants.extraOf(participant);
            exchange.send(inwards ? extra : own, inwards ? own : extra, message);
        }
    }
    return exchange.finish();
}

} // namespace

Schedule halvingDoubling(const CollectiveSpec& collective, const RankLayout& layout,
                         const std::vector<std::vector<Rank>>& groups) {
    const std::vector<Participants> participants(groups.begin(), groups.end());
    std::size_t most = 1;
    for (const Participants& group : participants) {
        most = std::max(most, group.count());
    }
    const CollectiveKind kind = collective.kind;

    Schedule schedule;
    schedule.add(extrasPhase(layout, participants, collective.size, true, kind != CollectiveKind::AllGather));
    const std::size_t firstRound = schedule.order.size();
    for (std::size_t distance = 1; distance < most; distance *= 2) {
        if (kind == CollectiveKind::AllGather) {
            schedule.add(
                roundPhase(layout, participants, collective.size, most / 2 / distance, Round::Doubling));
        } else {
            schedule.add(roundPhase(layout, participants, collective.size, distance,
                                    kind == CollectiveKind::AllReduce ? Round::Even : Round::Halving));
        }
    }
    for (std::size_t at = schedule.order.size(); kind == CollectiveKind::AllReduce && at-- > firstRound;) {
        schedule.order.push_back(schedule.order[at]);
        schedule.phases[schedule.order[at]].lastShare = 0.5;
    }
    schedule.add(
        extrasPhase(layout, participants, collective.size, false, kind != CollectiveKind::ReduceScatter));
    return schedule;
}

} // namespace stallscope
