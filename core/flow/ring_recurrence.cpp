#include "core/flow/ring_recurrence.h"

#include <algorithm>
#include <memory>
#include <utility>

#if defined(__x86_64__) && defined(__GNUC__)
#define STALLSCOPE_HAS_AVX2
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

[[gnu::always_inline]] inline void advancePhase(std::size_t hops, const float* __restrict before,
                                                const float* __restrict latency, const float* __restrict send,
                                                float* __restrict after) {
    for (std::size_t hop = 0; hop < hops; ++hop) {
        const float sent = before[hop + 1];
        const float received = before[hop] + latency[hop];
        after[hop + 1] = (sent > received ? sent : received) + send[hop + 1];
    }
}

/// `before` starts as the first phase without its delays. Gives the last phase.
[[gnu::always_inline]] inline const float* sweepPhases(Sweep sweep) {
    const std::size_t hops = sweep.ring->hops();
    for (std::uint32_t phase = 0;;) {
        for (std::uint32_t at = sweep.firstInPhase[phase]; at != noId; at = sweep.nextInPhase[at]) {
            sweep.before[sweep.ring->hopOf(sweep.delays[at].node) + 1] +=
                static_cast<float>(sweep.delays[at].delay);
        }
        if (++phase == sweep.ring->phases) {
            return sweep.before;
        }
        sweep.before[0] = sweep.before[hops];
        advancePhase(hops, sweep.before, sweep.latency, sweep.send, sweep.after);
        std::swap(sweep.before, sweep.after);
    }
}

#ifdef STALLSCOPE_HAS_AVX2
[[gnu::target("avx2")]] const float* sweepWithAvx2(const Sweep& sweep) {
    return sweepPhases(sweep);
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
