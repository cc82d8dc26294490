#include "core/flow/mishaps.h"

#include "core/base/cancellation.h"
#include "core/base/statistics.h"
#include "core/flow/loss_counter.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace stallscope {
namespace {

/// Above this chance, the Poisson form would too often strike twice what can be struck only once.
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

/// Cuts rising bounds into as many equal parts as there are spans between them, and gives the span in which
/// each part starts.
std::vector<std::uint32_t> guideTo(std::span<const double> bounds) {
    std::vector<std::uint32_t> guide(bounds.size() - 1);
    const double length = (bounds.back() - bounds.front()) / static_cast<double>(guide.size());
    for (std::uint32_t part = 0, span = 0; part < guide.size(); ++part) {
        while (span + 1 < guide.size() && bounds[span + 1] <= bounds.front() + part * length) {
            ++span;
        }
        guide[part] = span;
    }
    return guide;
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

void MishapMap::takeOddsOf(const Setback& setback) {
    last_ = setback;
    Setback possible = setback;
    const double chance = possible.chance = std::min(setback.chance, 1 - 1e-15);
    Odds& odds = lastOdds_;
    if (std::exchange(odds.chance, chance) != chance) {
        const double fatal = std::pow(chance, retries_ + 1);
        odds.mended = -std::log1p(-(chance - fatal) / (1 - fatal));
        odds.lost = -std::log1p(-chance);
        odds.fatal = -std::log1p(-fatal);
    }
    odds.mean = possible.meanCount();
    odds.variance = possible.countVariance();
    largestChance_ = std::max(largestChance_, chance);
    largestSingleChance_ = std::max(largestSingleChance_, setback.strikesOnce ? chance : 0);
}

double MishapMap::tally(const Setback& setback, double messages) {
    if (!setback.hasSameOdds(last_)) {
        takeOddsOf(setback);
    }
    const double trials = messages * setback.trials;
    const bool alwaysRecovers = setback.strikesOnce && retries_ > 0;
    lossHazard_ += trials * lastOdds_.lost;
    fatalHazard_ += alwaysRecovers ? 0 : trials * lastOdds_.fatal;
    messages_ += messages;
    meanCount_ += messages * lastOdds_.mean;
    countVariance_ += messages * lastOdds_.variance;
    return trials * (alwaysRecovers ? lastOdds_.lost : lastOdds_.mended);
}

void MishapMap::add(const MishapSite& site, std::uint32_t first, std::uint32_t count, double copies) {
    const double messages = site.messages * copies;
    if (site.setback.chance <= 0 || site.setback.trials <= 0 || messages <= 0) {
        return;
    }
    const double hazard = tally(site.setback, messages * count) / count;
    double before = hazardBefore_.back();
    for (std::uint32_t connection = first; connection < first + count; ++connection) {
        hazardBefore_.push_back(before += hazard);
        MishapSite& added = sites_.emplace_back(site);
        added.connection = connection;
        added.messages = messages;
        added.setback.chance = lastOdds_.chance;
    }
}

bool MishapMap::isDense() const {
    return hazard() > messages_ || largestSingleChance_ > largeSingleChance ||
           (largestChance_ > LossCounter::largeChance && hazard() > messages_ / 16);
}

template <typename Visit>
double MishapMap::drawEveryMessage(RandomStream& random, const std::stop_token& stop, Visit visit) const {
    LossCounter counter(retries_);
    double total = 0;
    while (total == 0) {
        for (const MishapSite& site : sites_) {
            throwIfStopped(stop);
            counter.use(site.setback);
            for (std::int64_t index = 0; index < static_cast<std::int64_t>(site.messages); ++index) {
                if (const double count = counter.draw(random); count > 0) {
                    visit(site, site.firstMessage + static_cast<double>(index), count);
                    total += count;
                }
            }
        }
    }
    return total;
}

double MishapMap::draw(double firstArrival, RandomStream& random, std::vector<MishapEvent>& events) const {
    if (!isDense()) {
        return drawPoints(sites_, firstArrival, 1, random, events, {});
    }
    return drawEveryMessage(random, {}, [&](const MishapSite& site, double message, double count) {
        // Only the first and the last loss of a message can decide when it ends.
        const Setback& setback = site.setback;
        const double last = count > 1 ? std::pow(random.uniform(), 1 / count) : random.uniform();
        events.push_back({site.connection, setback.keepsPathBusy, message,
                          std::max(site.leastProgress, progressAt(setback, last)), setback.cost});
        if (count > 1) {
            const double first = last * (1 - std::pow(random.uniform(), 1 / (count - 1)));
            events.push_back({site.connection, setback.keepsPathBusy, message,
                              std::max(site.leastProgress, progressAt(setback, first)),
                              (count - 1) * setback.cost});
        }
    });
}

double MishapMap::drawDelays(double firstArrival, RandomStream& random, std::vector<MishapEvent>& events,
                             const std::stop_token& stop) const {
    if (!isDense()) {
        return drawPoints(sites_, firstArrival, 1, random, events, stop);
    }
    return drawEveryMessage(random, stop, [&](const MishapSite& site, double message, double count) {
        // What `draw` spends on where they strike.
        random.skip(count > 1 ? 2 : 1);
        MishapEvent& event = events.emplace_back();
        event.connection = site.connection;
        event.message = message;
        event.delay = count * site.setback.cost;
    });
}

std::span<const MishapSite> MishapMap::sitesOn(std::uint32_t first, std::uint32_t count) const {
    const auto firstFrom = [this](std::uint32_t connection) {
        // Mostly each connection has one site.
        const auto guess = sites_.begin() + std::min<std::ptrdiff_t>(connection, std::ssize(sites_));
        const bool holds = (guess == sites_.begin() || (guess - 1)->connection < connection) &&
                           (guess == sites_.end() || guess->connection >= connection);
        return holds ? guess : std::ranges::lower_bound(sites_, connection, {}, &MishapSite::connection);
    };
    return {firstFrom(first), firstFrom(first + count)};
}

double MishapMap::hazardOf(std::span<const MishapSite> sites) const {
    const std::size_t first = sites.data() - sites_.data();
    return hazardBefore_[first + sites.size()] - hazardBefore_[first];
}

void MishapMap::drawThinned(std::span<const MishapSite> sites, double kept, RandomStream& random,
                            std::vector<MishapEvent>& events) const {
    drawPoints(sites, random.exponential(), kept, random, events, {});
}

void MishapMap::drawThinnedDelays(double kept, RandomStream& random, std::vector<MishapEvent>& events,
                                  const std::stop_token& stop) const {
    const double stretch = 1 / std::sqrt(kept);
    for (const MishapSite& site : sites_) {
        throwIfStopped(stop);
        const Setback& setback = site.setback;
        for (auto left = std::llround(random.poisson(kept * hazardOf({&site, 1}))); left > 0; --left) {
            MishapEvent& event = events.emplace_back();
            event.connection = site.connection;
            event.message = site.firstMessage + std::floor(random.uniform() * site.messages);
            event.delay =
                setback.cost * stretch *
                logarithmicCount(setback.chance, setback.strikesOnce ? 1 : retries_, random.uniform());
        }
    }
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
                             RandomStream& random, std::vector<MishapEvent>& events,
                             const std::stop_token& stop) const {
    const double stretch = 1 / std::sqrt(kept);
    const std::span<const double> before =
        std::span(hazardBefore_).subspan(sites.data() - sites_.data(), sites.size() + 1);
    const double whole = hazardOf(sites);
    const std::vector<std::uint32_t> guide =
        whole * kept > static_cast<double>(sites.size()) ? guideTo(before) : std::vector<std::uint32_t>();
    double total = 0;
    double arrival = firstArrival;
    while (arrival < whole * kept) {
        throwNowAndThenIfStopped(stop, events.size());
        const double uniform = random.uniform();
        const double place = before.front() + uniform * whole;
        auto index = static_cast<std::size_t>(uniform * static_cast<double>(sites.size()));
        index = guide.empty() ? index : guide[index];
        index += place >= before[index + 1] && index + 1 < sites.size() ? 1 : 0;
        // That mostly holds, with a guide or where sites weigh the same.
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
