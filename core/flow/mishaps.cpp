#include "core/flow/mishaps.h"

#include "core/base/statistics.h"

#include <algorithm>
#include <cmath>

namespace stallscope {
namespace {

/// Above this chance, repeats and the limit on retries matter too much for the Poisson form.
constexpr double largeChance = 0.2;
/// Above this, it would too often strike twice what can be struck only once.
constexpr double largeSingleChance = 0.05;

/// The losses of one part that is lost at least once: P(k) ∝ chance^k / k.
double logarithmicCount(double chance, int retries, double uniform) {
    if (uniform > chance) {
        return 1;
    }
    double term = chance / -std::log1p(-chance);
    double above = 1 - term;
    int count = 1;
    for (; above > uniform && count < retries; ++count) {
        term *= chance * count / (count + 1);
        above -= term;
    }
    return count;
}

/// The end of the part in which a uniform point falls. Trials that are no whole number have no fixed places.
double progressAt(const Setback& setback, double uniform) {
    const bool hasParts = setback.trials == std::floor(setback.trials);
    return hasParts ? std::min(1.0, (std::floor(uniform * setback.trials) + 1) / setback.trials) : uniform;
}

} // namespace

void MishapMap::reset(int retries) {
    std::vector<MishapSite> sites = std::move(sites_);
    std::vector<double> hazardBefore = std::move(hazardBefore_);
    *this = {};
    retries_ = retries;
    sites_ = std::move(sites);
    hazardBefore_ = std::move(hazardBefore);
    sites_.clear();
    hazardBefore_.assign(1, 0);
}

void MishapMap::add(MishapSite site) {
    const Setback& setback = site.setback;
    const double messages = site.messages;
    if (setback.chance <= 0 || setback.trials <= 0 || messages <= 0) {
        return;
    }
    const double chance = site.setback.chance = std::min(setback.chance, 1 - 1e-15);
    if (chance != lastChance_) {
        lastChance_ = chance;
        const double fatal = std::pow(chance, retries_ + 1);
        unitHazards_ = {-std::log1p(-(chance - fatal) / (1 - fatal)), -std::log1p(-chance),
                        -std::log1p(-fatal)};
    }
    const double trials = messages * setback.trials;
    const bool alwaysRecovers = setback.strikesOnce && retries_ > 0;
    hazardBefore_.push_back(hazardBefore_.back() + trials * unitHazards_[alwaysRecovers ? 1 : 0]);
    lossHazard_ += trials * unitHazards_[1];
    fatalHazard_ += alwaysRecovers ? 0 : trials * unitHazards_[2];
    messages_ += messages;
    meanCount_ += messages * site.setback.meanCount();
    countVariance_ += messages * setback.countVariance();
    largestChance_ = std::max(largestChance_, chance);
    largestSingleChance_ = std::max(largestSingleChance_, setback.strikesOnce ? chance : 0);
    sites_.push_back(site);
}

double MishapMap::draw(double firstArrival, RandomStream& random, std::vector<MishapEvent>& events) const {
    const bool isDense = hazard() > messages_ || largestSingleChance_ > largeSingleChance ||
                         (largestChance_ > largeChance && hazard() > messages_ / 16);
    if (!isDense) {
        return drawPoints(sites_, firstArrival, 1, random, events);
    }
    double count = 0;
    while (count == 0) {
        count = drawEveryMessage(random, events);
    }
    return count;
}

std::span<const MishapSite> MishapMap::sitesOn(std::uint32_t first, std::uint32_t count) const {
    return {std::ranges::lower_bound(sites_, first, {}, &MishapSite::connection),
            std::ranges::lower_bound(sites_, first + count, {}, &MishapSite::connection)};
}

double MishapMap::hazardOf(std::span<const MishapSite> sites) const {
    const std::size_t first = sites.data() - sites_.data();
    return hazardBefore_[first + sites.size()] - hazardBefore_[first];
}

void MishapMap::drawThinned(std::span<const MishapSite> sites, double kept, RandomStream& random,
                            std::vector<MishapEvent>& events) const {
    drawPoints(sites, random.exponential(), kept, random, events);
}

double MishapMap::drawCount(RandomStream& random) const {
    return std::max(1.0, std::round(meanCount_ + std::sqrt(countVariance_) * random.normal()));
}

double MishapMap::drawPositiveCount(const Setback& setback, RandomStream& random) const {
    if (setback.strikesOnce) {
        return 1;
    }
    const double tail = random.uniform() * chanceOfAny(setback.chance, setback.trials);
    return std::max(1.0, std::min(failuresAtTail(setback.trials, setback.chance, tail),
                                  std::ceil(setback.trials) * retries_));
}

double MishapMap::drawPoints(std::span<const MishapSite> sites, double firstArrival, double kept,
                             RandomStream& random, std::vector<MishapEvent>& events) const {
    const double stretch = 1 / std::sqrt(kept);
    const std::span<const double> before =
        std::span(hazardBefore_).subspan(sites.data() - sites_.data(), sites.size() + 1);
    const double whole = hazardOf(sites);
    double total = 0;
    double arrival = firstArrival;
    while (arrival < whole * kept) {
        const double uniform = random.uniform();
        const double place = before.front() + uniform * whole;
        // Sites mostly weigh the same, so the first guess mostly holds.
        auto index = static_cast<std::size_t>(uniform * static_cast<double>(sites.size()));
        if (place < before[index] || place >= before[index + 1]) {
            index = std::upper_bound(before.begin(), before.end() - 1, place) - before.begin() - 1;
        }
        const MishapSite& site = sites[index];
        const double message = site.firstMessage + std::floor(random.uniform() * site.messages);
        const double progress = std::max(site.leastProgress, progressAt(site.setback, random.uniform()));
        const double count =
            logarithmicCount(site.setback.chance, site.setback.strikesOnce ? 1 : retries_, random.uniform());
        events.push_back({site.connection, site.setback.keepsPathBusy, message, progress,
                          count * site.setback.cost * stretch});
        total += count;
        arrival += random.exponential();
    }
    return total;
}

double MishapMap::drawEveryMessage(RandomStream& random, std::vector<MishapEvent>& events) const {
    double total = 0;
    for (const MishapSite& site : sites_) {
        const Setback& setback = site.setback;
        for (std::int64_t index = 0; index < static_cast<std::int64_t>(site.messages); ++index) {
            const double count = drawMessageCount(setback, random);
            if (count == 0) {
                continue;
            }
            // Only the first and the last loss of a message can decide when it ends.
            const double message = site.firstMessage + static_cast<double>(index);
            const double last = count > 1 ? std::pow(random.uniform(), 1 / count) : random.uniform();
            events.push_back({site.connection, setback.keepsPathBusy, message,
                              std::max(site.leastProgress, progressAt(setback, last)), setback.cost});
            if (count > 1) {
                const double first = last * (1 - std::pow(random.uniform(), 1 / (count - 1)));
                events.push_back({site.connection, setback.keepsPathBusy, message,
                                  std::max(site.leastProgress, progressAt(setback, first)),
                                  (count - 1) * setback.cost});
            }
            total += count;
        }
    }
    return total;
}

double MishapMap::drawMessageCount(const Setback& setback, RandomStream& random) const {
    constexpr double fewTrials = 64;
    if (setback.strikesOnce) {
        return retries_ > 0 && random.uniform() < setback.chance ? 1 : 0;
    }
    if (setback.chance <= largeChance || setback.trials > fewTrials ||
        setback.trials != std::floor(setback.trials)) {
        return std::min(failuresAtTail(setback.trials, setback.chance, random.uniform()),
                        std::ceil(setback.trials) * retries_);
    }
    // A geometric count for each part, cut off at the retries.
    const double fatal = std::pow(setback.chance, retries_ + 1);
    double count = 0;
    for (int trial = 0; trial < static_cast<int>(setback.trials); ++trial) {
        count += std::floor(std::log(fatal + (1 - fatal) * random.uniform()) / std::log(setback.chance));
    }
    return count;
}

double drawMishaps(const ByLoss<MishapMap>& maps, const MishapDraw& draw, std::vector<MishapEvent>& events) {
    double losses = 0;
    for (std::size_t kind = 0; kind < lossKinds; ++kind) {
        if (draw.firstArrival[kind] < maps[kind].hazard()) {
            RandomStream random(draw.key / kind);
            losses += maps[kind].draw(draw.firstArrival[kind], random, events);
        }
    }
    return losses;
}

} // namespace stallscope
