#include "core/flow/kernels/ring_recurrence.h"

#include <algorithm>
#include <utility>

namespace stallscope {
namespace {

using Row = RingRecurrence::Row;

/// The hops run down the first lane, then down the second, and so on. So each has the one before it in the
/// same lane of the row above, and a round moves nothing between lanes but at the top.
struct Sweep {
    /// The latencies of each whole lane, and of the last hop's lane as far as that hop.
    Lanes laneLatencies;
    float closingLatency;
    const RingView* ring;
    std::span<const RingDelay> delays;
    const std::uint32_t* firstInRound;
    const std::uint32_t* nextInRound;
    std::span<Row> rows;
};

[[gnu::always_inline]] inline void addDelays(const Sweep& sweep, std::uint32_t round) {
    const auto height = static_cast<std::uint32_t>(sweep.rows.size());
    for (std::uint32_t at = sweep.firstInRound[round]; at != noId; at = sweep.nextInRound[at]) {
        const std::uint32_t hop = sweep.ring->hopOf(sweep.delays[at].node);
        sweep.rows[hop % height].sent[hop / height] += static_cast<float>(sweep.delays[at].delay);
    }
}

/// `sent` starts as the first round without its delays, and ends as the last round.
[[gnu::always_inline]] inline void sweepRounds(const Sweep& given) {
    // A copy, which the stores to the rows cannot touch.
    const Sweep sweep = given;
    const std::uint32_t rounds = sweep.ring->rounds;
    const std::size_t lastHop = sweep.ring->hops() - 1;
    const Row& closing = sweep.rows[lastHop % sweep.rows.size()];
    const std::size_t closingLane = lastHop / sweep.rows.size();
    addDelays(sweep, 0);
    for (std::uint32_t round = 1; round < rounds; ++round) {
        const Lanes bottom = sweep.rows.back().sent + sweep.laneLatencies;
        Lanes arrived = __builtin_shufflevector(bottom, bottom, 7, 0, 1, 2, 3, 4, 5, 6);
        arrived[0] = closing.sent[closingLane] + sweep.closingLatency;
#pragma GCC unroll 8
        for (Row& row : sweep.rows) {
            const Lanes sent = row.sent;
            row.sent = (sent > arrived ? sent : arrived) + row.send;
            arrived = sent;
        }
        addDelays(sweep, round);
    }
}

} // namespace

double RingRecurrence::finish(const RingView& ring, std::span<const double> clock,
                              std::span<const RingDelay> delays) {
    const std::size_t height = (ring.hops() + laneCount - 1) / laneCount;
    rows_.assign(height, Row());

    // Floats keep their digits by holding only the lead over the slowest hop and the latest start.
    const float slowest = std::ranges::max(ring.timings, {}, &ConnectionTiming::send).send;
    double latest = 0;
    for (const Rank rank : ring.group->ranks) {
        latest = std::max(latest, clock[rank]);
    }
    latencies_.resize(ring.hops());
    Lanes laneLatencies{};
    float above = 0;
    std::size_t row = 0;
    std::size_t lane = 0;
    const auto addHop = [&](const ConnectionTiming& timing, Rank sender) {
        rows_[row].send[lane] = timing.send - slowest;
        rows_[row].sent[lane] = static_cast<float>(clock[sender] - latest) + (timing.send - slowest) - above;
        above += timing.latency;
        latencies_[lane * height + row] = above;
        if (++row == height) {
            laneLatencies[lane++] = std::exchange(above, 0);
            row = 0;
        }
    };
    for (std::uint32_t node = 0; node < ring.nodes(); ++node) {
        const std::span<const Rank> local = ring.group->ranksOn(node);
        const Rank last = ring.connections[node].from;
        if (local.size() > 1) {
            const auto exit = std::ranges::find(local, last);
            std::for_each(exit + 1, local.end(), [&](Rank rank) { addHop(ring.scaleUp, rank); });
            std::for_each(local.begin(), exit, [&](Rank rank) { addHop(ring.scaleUp, rank); });
        }
        addHop(ring.timings[node], last);
    }

    firstInRound_.assign(ring.rounds, noId);
    nextInRound_.resize(delays.size());
    for (std::uint32_t at = 0; at < delays.size(); ++at) {
        nextInRound_[at] = std::exchange(firstInRound_[delays[at].round], at);
    }
    const Sweep sweep{laneLatencies,        latencies_.back(),   &ring, delays,
                      firstInRound_.data(), nextInRound_.data(), rows_};
    runWith(instructions_, [&] { sweepRounds(sweep); });
    float lead = -std::numeric_limits<float>::infinity();
    for (std::size_t first = 0; first < ring.hops(); first += height) {
        for (row = 0; row < std::min(height, ring.hops() - first); ++row) {
            lead = std::max(lead, rows_[row].sent[first / height] + latencies_[first + row]);
        }
    }
    return latest + static_cast<double>(slowest) * ring.rounds + lead;
}

} // namespace stallscope
