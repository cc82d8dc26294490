#pragma once

#include <cstddef>

#if defined(__x86_64__) && defined(__GNUC__)
#define STALLSCOPE_HAS_AVX2
#endif

namespace stallscope {

constexpr std::size_t laneCount = 8;
/// A vector as GCC and Clang have them on any processor. What holds one must ask for its alignment.
using Lanes [[gnu::vector_size(laneCount * sizeof(float))]] = float;

enum class InstructionSet { Baseline, Avx2 };

/// The widest that this processor has. All give the same bits.
inline InstructionSet bestInstructionSet() {
#ifdef STALLSCOPE_HAS_AVX2
    if (__builtin_cpu_supports("avx2")) {
        return InstructionSet::Avx2;
    }
#endif
    return InstructionSet::Baseline;
}

#ifdef STALLSCOPE_HAS_AVX2
template <typename Work>
[[gnu::target("avx2"), gnu::flatten]] void runWithAvx2(const Work& work) {
    work();
}
#endif

/// Runs `work`, and all that is inlined into it, compiled for these instructions.
template <typename Work>
void runWith([[maybe_unused]] InstructionSet instructions, const Work& work) {
#ifdef STALLSCOPE_HAS_AVX2
    if (instructions == InstructionSet::Avx2) {
        runWithAvx2(work);
        return;
    }
#endif
    work();
}

} // namespace stallscope
