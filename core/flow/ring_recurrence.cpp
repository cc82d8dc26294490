#include "core/flow/ring_recurrence.h"

#include <algorithm>
#include <memory>
#include <utility>

#if defined(__x86_64__) && defined(__GNUC__)
#define STALLSCOPE_HAS_AVX2
#include <immintrin.h>
#endif

namespace stallscope {
namespace {

/// Slot 0 of `before`, `after` and `latency` repeats the last hop, which closes the ring.
struct Sweep {
    const RingView* ring;
    std::span<const RingDelay> delays;
    const std::uint32_t* firstInPhase;
    const std::uint32_t* nextInPhase;
    const float* send;
    const float* latency;
    float* before;
    float* after;
};

void advancePhase(std::size_t hops, const float* __restrict before, const float* __restrict latency,
                  const float* __restrict send, float* __restrict after) {
    for (std::size_t hop = 0; hop < hops; ++hop) {
        const float sent = before[hop + 1];
        const float received = before[hop] + latency[hop];
        after[hop + 1] = (sent > received ? sent : received) + send[hop + 1];
    }
}

[[gnu::always_inline]] inline void addDelays(const Sweep& sweep, std::uint32_t phase) {
    for (std::uint32_t at = sweep.firstInPhase[phase]; at != noId; at = sweep.nextInPhase[at]) {
        sweep.before[sweep.ring->hopOf(sweep.delays[at].node) + 1] +=
            static_cast<float>(sweep.delays[at].delay);
    }
}

/// `before` starts as the first phase without its delays. Gives the last phase.
const float* sweepPhases(Sweep sweep) {
    const std::size_t hops = sweep.ring->hops();
    addDelays(sweep, 0);
    for (std::uint32_t phase = 1; phase < sweep.ring->phases; ++phase) {
        sweep.before[0] = sweep.before[hops];
        advancePhase(hops, sweep.before, sweep.latency, sweep.send, sweep.after);
        std::swap(sweep.before, sweep.after);
        addDelays(sweep, phase);
    }
    return sweep.before;
}

#ifdef STALLSCOPE_HAS_AVX2
/// Moves to the next hop in registers: a load that straddles two recent stores would have to wait for both.
[[gnu::target("avx2")]] const float* sweepWithAvx2(const Sweep sweep) {
    const std::size_t hops = sweep.ring->hops();
    const std::uint32_t phases = sweep.ring->phases;
    const __m256i toNextHop = _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6);
    float* const row = sweep.before;
    const float* const latency = sweep.latency;
    const float* const send = sweep.send;
    addDelays(sweep, 0);
    for (std::uint32_t phase = 1; phase < phases; ++phase) {
        __m256 carried = _mm256_set1_ps(row[hops] + latency[hops]);
        for (std::size_t slot = 1; slot <= hops; slot += 8) {
            const __m256 sent = _mm256_load_ps(row + slot);
            const __m256 moved = _mm256_permutevar8x32_ps(sent + _mm256_load_ps(latency + slot), toNextHop);
            _mm256_store_ps(row + slot, _mm256_max_ps(sent, _mm256_blend_ps(moved, carried, 1)) +
                                            _mm256_load_ps(send + slot));
            carried = moved;
        }
        addDelays(sweep, phase);
    }
    return row;
}
#endif

const float* sweepWith([[maybe_unused]] InstructionSet instructions, const Sweep& sweep) {
#ifdef STALLSCOPE_HAS_AVX2
    if (instructions == InstructionSet::Avx2) {
        return sweepWithAvx2(sweep);
    }
#endif
    return sweepPhases(sweep);
}

} // namespace

InstructionSet bestInstructionSet() {
#ifdef STALLSCOPE_HAS_AVX2
    if (__builtin_cpu_supports("avx2")) {
        return InstructionSet::Avx2;
    }
#endif
    return InstructionSet::Baseline;
}

double RingRecurrence::finish(const RingView& ring, std::span<const double> clock,
                              std::span<const RingDelay> delays) {
    const std::size_t hops = ring.hops();
    // Slot 1 of each row starts a vector.
    constexpr std::size_t lanes = 8;
    const std::size_t stride = (hops / lanes + 2) * lanes;
    cells_.resize(4 * stride + lanes);
    void* aligned = cells_.data() + 1;
    std::size_t room = (cells_.size() - 1) * sizeof(float);
    float* send = static_cast<float*>(std::align(lanes * sizeof(float), sizeof(float), aligned, room)) - 1;
    float* latency = send + stride;
    float* first = latency + stride;

    // Floats keep their digits by holding only the lead over the slowest hop and the latest start.
    const float slowest = std::ranges::max(ring.timings, {}, &ConnectionTiming::send).send;
    double latest = 0;
    for (const Rank rank : ring.group->ranks) {
        latest = std::max(latest, clock[rank]);
    }
    for (std::uint32_t node = 0; node < ring.nodes(); ++node) {
        const std::span<const Rank> local = ring.group->ranksOn(node);
        std::size_t place = std::ranges::find(local, ring.connections[node].from) - local.begin();
        for (std::size_t at = 1; at <= local.size(); ++at) {
            place = place + 1 == local.size() ? 0 : place + 1;
            const ConnectionTiming& timing = at == local.size() ? ring.timings[node] : ring.scaleUp;
            const std::size_t slot = ring.group->nodeStart[node] + at;
            send[slot] = timing.send - slowest;
            latency[slot] = timing.latency;
            first[slot] = static_cast<float>(clock[local[place]] - latest) + send[slot];
        }
    }
    latency[0] = latency[hops];
    for (float* row : {send, latency, first}) {
        std::fill_n(row + hops + 1, lanes - 1, 0.0F);
    }

    firstInPhase_.assign(ring.phases, noId);
    nextInPhase_.resize(delays.size());
    for (std::uint32_t at = 0; at < delays.size(); ++at) {
        nextInPhase_[at] = std::exchange(firstInPhase_[delays[at].phase], at);
    }
    const float* last = sweepWith(instructions_, {&ring, delays, firstInPhase_.data(), nextInPhase_.data(),
                                                  send, latency, first, first + stride});
    float lead = last[hops] + latency[hops];
    for (std::size_t slot = 1; slot < hops; ++slot) {
        lead = std::max(lead, last[slot] + latency[slot]);
    }
    return latest + static_cast<double>(slowest) * ring.phases + lead;
}

} // namespace stallscope
