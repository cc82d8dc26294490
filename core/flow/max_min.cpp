#include "core/flow/max_min.h"

#include "core/base/cancellation.h"

#include <algorithm>
#include <set>

namespace stallscope {
namespace {

/// Levels this close count as equal, and this little of a channel as nothing.
constexpr double tolerance = 1e-9;
constexpr std::uint32_t marksBeforePlaces = 2;

double levelOf(double free, double weight) {
    return std::max(free, 0.0) / std::max(weight, 1e-30);
}

} // namespace

std::span<const double> MaxMinSolver::solve(std::span<const double> capacities,
                                            std::span<const Demand> demands) {
    countUses(capacities.size(), demands);
    rates_.assign(demands.size(), 0);
    std::set<int, std::greater<>> priorities;
    for (const Demand& demand : demands) {
        if (&demand == demands.data() || demand.priority != (&demand - 1)->priority) {
            priorities.insert(demand.priority);
        }
    }
    for (const int priority : priorities) {
        admit(capacities, demands, priority);
        while (!risers_.empty()) {
            throwIfStopped(stop_);
            findLevels();
            settleLowest(demands);
        }
    }
    return rates_;
}

void MaxMinSolver::countUses(std::size_t channels, std::span<const Demand> demands) {
    firstMark_ += marksBeforePlaces + static_cast<std::uint32_t>(shared_.size());
    if (firstMark_ > noId / 2) {
        marks_.clear();
        firstMark_ = 1;
    }
    marks_.resize(std::max(marks_.size(), channels));
    shared_.clear();
    const std::uint32_t once = firstMark_;
    std::size_t shares = 0;
    for (const Demand& demand : demands) {
        shares += demand.shares.size();
        for (const Share& share : demand.shares) {
            std::uint32_t& mark = marks_[share.channel];
            mark = once + (mark >= once ? 1 : 0);
        }
    }
    uses_.resize(std::max(uses_.size(), shares));
}

void MaxMinSolver::admit(std::span<const double> capacities, std::span<const Demand> demands, int priority) {
    risers_.clear();
    risers_.reserve(demands.size());
    contested_.clear();
    const std::uint32_t once = firstMark_;
    std::uint32_t uses = 0;
    for (std::uint32_t index = 0; index < demands.size(); ++index) {
        const Demand& demand = demands[index];
        if (demand.priority != priority) {
            continue;
        }
        throwNowAndThenIfStopped(stop_, index);
        const std::uint32_t firstUse = uses;
        double alone = std::numeric_limits<double>::infinity();
        for (const Share& share : demand.shares) {
            const double capacity = capacities[share.channel];
            const double weight = demand.weight * share.fraction;
            std::uint32_t& mark = marks_[share.channel];
            if (mark == once) {
                alone = std::min(alone, levelOf(capacity, weight));
                continue;
            }
            if (mark < once + marksBeforePlaces) {
                mark = once + marksBeforePlaces + static_cast<std::uint32_t>(shared_.size());
                shared_.emplace_back().free = capacity;
            }
            const std::uint32_t place = mark - once - marksBeforePlaces;
            SharedChannel& channel = shared_[place];
            if (channel.rising++ == 0) {
                channel.weight = 0;
                channel.free = channel.free > capacity * tolerance ? channel.free : 0;
                contested_.push_back(place);
            }
            channel.weight += weight;
            uses_[uses].channel = place;
            uses_[uses++].fraction = share.fraction;
        }
        const double limit = demand.maxRate / demand.weight;
        Riser& riser = risers_.emplace_back();
        riser.ownLevel = std::min(limit, alone);
        riser.settlesFrom = std::min(limit, alone * (1 - tolerance));
        riser.demand = index;
        riser.firstUse = firstUse;
        riser.useCount = uses - firstUse;
    }
}

void MaxMinSolver::findLevels() {
    // A channel on which nothing rises any more has no part in later rounds.
    std::size_t kept = 0;
    for (const std::uint32_t place : contested_) {
        SharedChannel& channel = shared_[place];
        channel.level = levelOf(channel.free, channel.weight);
        channel.mayRise = false;
        contested_[kept] = place;
        kept += channel.rising > 0 ? 1 : 0;
    }
    contested_.resize(kept);
    for (Riser& riser : risers_) {
        const std::span<const Share> uses = usesOf(riser);
        double level = riser.ownLevel;
        for (const Share& use : uses) {
            level = std::min(level, shared_[use.channel].level);
        }
        for (const Share& use : uses) {
            SharedChannel& channel = shared_[use.channel];
            channel.mayRise |= level < channel.level * (1 - tolerance);
        }
        riser.level = level;
    }
}

void MaxMinSolver::settleLowest(std::span<const Demand> demands) {
    std::size_t kept = 0;
    for (const Riser& riser : risers_) {
        const std::span<const Share> uses = usesOf(riser);
        // Without branches, which the processor could not predict here.
        bool mayRise = riser.level < riser.settlesFrom;
        for (const Share& use : uses) {
            mayRise &= shared_[use.channel].mayRise;
        }
        if (mayRise) {
            risers_[kept++] = riser;
            continue;
        }
        const double weight = demands[riser.demand].weight;
        const double rate = rates_[riser.demand] = riser.level * weight;
        for (const Share& use : uses) {
            SharedChannel& channel = shared_[use.channel];
            channel.free -= rate * use.fraction;
            channel.weight -= weight * use.fraction;
            --channel.rising;
        }
    }
    risers_.resize(kept);
}

} // namespace stallscope
