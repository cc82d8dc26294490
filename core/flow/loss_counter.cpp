#include "core/flow/loss_counter.h"

#include <cmath>

namespace stallscope {
namespace {

constexpr double fewTrials = 64;
constexpr std::size_t shortTable = 32;
constexpr double largestTabledMean = 40;
/// A table of differences from 1 has too few digits for a rarer count.
constexpr double leastTabledTail = 1e-9;

} // namespace

void LossCounter::use(const Setback& setback) {
    const bool isKnown = setback.hasSameOdds(setback_);
    setback_ = setback;
    if (isKnown) {
        return;
    }
    above_.clear();
    if (!setback.strikesOnce && setback.meanCount() <= largestTabledMean) {
        const double logChanceOfNone = setback.trials * std::log1p(-setback.chance);
        lastTerm_ = std::exp(logChanceOfNone);
        above_.push_back(-std::expm1(logChanceOfNone));
    }
}

double LossCounter::draw(RandomStream& random) {
    if (setback_.strikesOnce) {
        return retries_ > 0 && random.uniform() < setback_.chance ? 1 : 0;
    }
    if (setback_.chance <= largeChance || setback_.trials > fewTrials ||
        setback_.trials != std::floor(setback_.trials)) {
        return std::min(drawFromTable(random), std::ceil(setback_.trials) * retries_);
    }
    // A geometric count for each part, cut off at the retries.
    const double fatal = std::pow(setback_.chance, retries_ + 1);
    const double logChance = std::log(setback_.chance);
    double count = 0;
    for (int trial = 0; trial < static_cast<int>(setback_.trials); ++trial) {
        count += std::floor(std::log(fatal + (1 - fatal) * random.uniform()) / logChance);
    }
    return count;
}

/// `failuresAtTail`, without working the distribution out anew for each message.
double LossCounter::drawFromTable(RandomStream& random) {
    const double tail = random.uniform();
    if (above_.empty() || tail < leastTabledTail) {
        return failuresAtTail(setback_.trials, setback_.chance, tail);
    }
    while (above_.back() > tail) {
        const auto count = static_cast<double>(above_.size() - 1);
        lastTerm_ *= setback_.chance * (setback_.trials + count) / (count + 1);
        above_.push_back(above_.back() - lastTerm_);
    }
    // A short table is counted through, without the branches of a search, which cannot be predicted.
    const auto isAbove = [=](double chance) { return chance > tail; };
    return static_cast<double>(above_.size() <= shortTable
                                   ? std::ranges::count_if(above_, isAbove)
                                   : std::ranges::partition_point(above_, isAbove) - above_.begin());
}

} // namespace stallscope
