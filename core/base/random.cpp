#include "core/base/random.h"

#include "core/base/statistics.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

/// Above this mean a count is drawn from its first three moments instead of term by term.
constexpr double largeMean = 40;

/// The Cornish–Fisher quantile of a count.
double countFromMoments(double mean, double variance, double thirdCumulant, double z) {
    const double skewTerm = variance > 0 ? thirdCumulant / variance * (z * z - 1) / 6 : 0;
    return std::max(0.0, std::round(mean + std::sqrt(variance) * z + skewTerm));
}

/// Walks up a distribution whose terms obey P(k + 1) = P(k) × ratio(k), until only `tail` lies above.
template <typename Ratio>
double walkToTail(double logChanceOfZero, double tail, Ratio ratio) {
    double term = std::exp(logChanceOfZero);
    double above = -std::expm1(logChanceOfZero);
    // Below this the running difference is rounding noise.
    const double floor = std::max(tail, above * 1e-15);
    double count = 0;
    while (above > floor) {
        const double factor = ratio(count);
        term *= factor;
        above -= term;
        count += 1;
        if (factor < 1 && term < floor * 1e-3) {
            break;
        }
    }
    return count;
}

double binomialAtTail(double trials, double chance, double tail) {
    if (trials <= 0 || chance <= 0) {
        return 0;
    }
    if (chance >= 1) {
        return trials;
    }
    if (chance > 0.5) {
        return trials - binomialAtTail(trials, 1 - chance, 1 - tail);
    }
    const double mean = trials * chance;
    if (mean > largeMean) {
        const double variance = mean * (1 - chance);
        return std::min(trials,
                        countFromMoments(mean, variance, variance * (1 - 2 * chance), -normalQuantile(tail)));
    }
    const double odds = chance / (1 - chance);
    return std::min(trials, walkToTail(trials * std::log1p(-chance), tail,
                                       [=](double count) { return odds * (trials - count) / (count + 1); }));
}

} // namespace

double RandomStream::exponential() {
    return -std::log(uniform());
}

double RandomStream::normal() {
    return normalQuantile(uniform());
}

double RandomStream::poisson(double mean) {
    if (mean > largeMean) {
        return countFromMoments(mean, mean, mean, normal());
    }
    return walkToTail(-mean, uniform(), [=](double count) { return mean / (count + 1); });
}

double RandomStream::binomial(double trials, double chance) {
    return binomialAtTail(trials, chance, uniform());
}

double RandomStream::positiveBinomial(double trials, double chance) {
    return std::max(1.0, binomialAtTail(trials, chance, uniform() * chanceOfAny(chance, trials)));
}

double failuresAtTail(double trials, double chance, double tail) {
    const double mean = trials * chance / (1 - chance);
    if (mean > largeMean) {
        const double variance = mean / (1 - chance);
        return countFromMoments(mean, variance, variance * (1 + chance) / (1 - chance),
                                -normalQuantile(tail));
    }
    return walkToTail(trials * std::log1p(-chance), tail,
                      [=](double count) { return chance * (trials + count) / (count + 1); });
}

} // namespace stallscope
