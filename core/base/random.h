#pragma once

#include <cstdint>

/// Counter-based random numbers. A stream depends on its key alone, never on the thread or on what was
/// drawn elsewhere, so two designs or two positions of a slider use common random numbers.
namespace stallscope {

/// The SplitMix64 finaliser (Steele, Lea and Flood, 2014).
constexpr std::uint64_t mixBits(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
    return bits ^ (bits >> 31U);
}

/// New purposes go at the end: the order is part of every seed's meaning.
enum class Purpose : std::uint8_t {
    Placement,
    Hash,
    Jitter,
    Loss,
    Failure,
    Completion,
    Transfers,
    Sharing,
    Faults,
    Requests,
    Observation,
    Availability
};

/// A place in the tree seed → run → purpose → element.
class RandomKey {
public:
    constexpr RandomKey() = default;
    constexpr explicit RandomKey(std::uint64_t seed) : bits_(mixBits(seed + golden)) {}

    constexpr RandomKey operator/(std::uint64_t element) const { return RandomKey{bits_ + element * golden}; }
    constexpr RandomKey operator/(Purpose purpose) const {
        return *this / ~static_cast<std::uint64_t>(purpose);
    }

    constexpr std::uint64_t bits() const { return bits_; }
    /// Strictly between 0 and 1.
    constexpr double uniform() const { return (static_cast<double>(bits_ >> 12U) + 0.5) * 0x1p-52; }
    /// From 0 to count − 1.
    constexpr std::uint32_t below(std::uint32_t count) const {
        return static_cast<std::uint32_t>(((bits_ >> 32U) * count) >> 32U);
    }

private:
    static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15ULL;
    std::uint64_t bits_ = 0;
};

/// The standard library's distributions differ between platforms, so these are our own.
class RandomStream {
public:
    explicit RandomStream(RandomKey key) : key_(key) {}

    RandomKey next() { return key_ / drawn_++; }
    void skip(std::uint64_t draws) { drawn_ += draws; }
    double uniform() { return next().uniform(); }
    std::uint32_t below(std::uint32_t count) { return next().below(count); }
    double exponential();
    double normal();
    /// Counts are doubles, since they can pass 2^32.
    double poisson(double mean);
    double binomial(double trials, double chance);
    /// As `binomial`, given that it is not 0.
    double positiveBinomial(double trials, double chance);

private:
    RandomKey key_;
    std::uint64_t drawn_ = 0;
};

/// The count that is exceeded with chance `tail`, for the failures before `trials` successes when each try
/// fails with `chance` < 1 (negative binomial). A uniform `tail` gives a random draw.
double failuresAtTail(double trials, double chance, double tail);

} // namespace stallscope
