#include "core/workload/collectives/pat.h"

#include "core/workload/collectives/phases.h"

#include <bit>

namespace stallscope {
namespace {

/// Over all rounds. Past it the farthest rounds, which move the least, are simulated as one.
constexpr std::size_t maxPatConnections = 1U << 18U;
constexpr std::size_t minPatRounds = 2;

/// The shards that go so far in one round, or with `andFarther` in all rounds from there on.
std::int64_t shardsSent(std::int64_t ranks, std::int64_t distance, bool andFarther) {
    return andFarther ? (ranks - 1) / distance : (ranks + distance - 1) / (2 * distance);
}

} // namespace

Schedule patSchedule(const CollectiveSpec& collective, const RankLayout& layout,
                     std::span<const Group> groups, const Tuning& tuning) {
    const bool gathers = collective.kind == CollectiveKind::AllGather;
    const std::uint32_t channels = tuning.channels.perNic;
    const std::uint32_t most = std::ranges::max_element(groups, {}, &Group::size)->size();
    const std::size_t rounds = std::bit_width(most - 1);
    const std::size_t simulated =
        std::min(rounds, std::max(minPatRounds, maxPatConnections / layout.ranks() / channels));
    Schedule schedule;
    for (std::size_t step = 0; step < simulated; ++step) {
        const std::size_t round = gathers ? simulated - 1 - step : step;
        const std::uint32_t distance = 1U << round;
        const bool isFarthest = round + 1 == simulated;
        ExchangeBuilder exchange(layout);
        for (const Group& group : groups) {
            const std::uint32_t ranks = group.size();
            const Bytes message{partOf(collective.size, std::int64_t{ranks} * channels).count *
                                shardsSent(ranks, distance, isFarthest)};
            for (std::uint32_t at = 0; at < ranks && distance < ranks; ++at) {
                const Rank peer = group.ranks[(at + (gathers ? distance : ranks - distance)) % ranks];
                for (std::uint32_t channel = 0; channel < channels; ++channel) {
                    exchange.send(group.ranks[at], peer, message, channel);
                }
            }
        }
        Phase phase = exchange.finish();
        const auto standsFor = static_cast<double>(isFarthest ? rounds - round : 1);
        phase.library = tuning.costs;
        phase.library.scaleUpLatency *= standsFor;
        phase.library.fabricLatency *= standsFor;
        phase.library.minSendTime *= static_cast<double>(shardsSent(most, distance, isFarthest)) / (most - 1);
        schedule.add(std::move(phase));
    }
    schedule.mergesRounds = simulated < rounds;
    return schedule;
}

} // namespace stallscope
