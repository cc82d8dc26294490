#include "core/flow/max_min.h"

#include <algorithm>
#include <set>

namespace stallscope {
namespace {

/// Levels this close count as equal, and this little of a channel as nothing.
constexpr double tolerance = 1e-9;

} // namespace

std::span<const double> MaxMinSolver::solve(std::span<const double> capacities,
                                            std::span<const Demand> demands) {
    indexChannels(capacities, demands);
    rates_.assign(demands.size(), 0);
    std::set<int, std::greater<>> priorities;
    for (const Demand& demand : demands) {
        if (&demand == demands.data() || demand.priority != (&demand - 1)->priority) {
            priorities.insert(demand.priority);
        }
    }
    for (const int priority : priorities) {
        contested_.clear();
        for (std::size_t slot = 0; slot < channels_.size(); ++slot) {
            Channel& channel = channels_[slot];
            channel.weight = 0;
            contested_.push_back(static_cast<std::uint32_t>(slot));
            channel.free = channel.free > capacities[usedChannels_[slot]] * tolerance ? channel.free : 0;
        }
        for (std::uint32_t index = 0; index < demands.size(); ++index) {
            if (demands[index].priority == priority) {
                rising_.push_back(index);
                const std::uint32_t* slot = slots_.data() + firstSlot_[index];
                for (const Share& share : demands[index].shares) {
                    Channel& channel = channels_[*slot++];
                    channel.weight += demands[index].weight * share.fraction;
                    ++channel.rising;
                }
            }
        }
        while (!rising_.empty()) {
            settleRound(demands);
        }
    }
    return rates_;
}

void MaxMinSolver::indexChannels(std::span<const double> capacities, std::span<const Demand> demands) {
    for (const ChannelId channel : usedChannels_) {
        slotOfChannel_[channel] = noId;
    }
    slotOfChannel_.resize(std::max(slotOfChannel_.size(), capacities.size()), noId);
    usedChannels_.clear();
    channels_.clear();
    slots_.clear();
    firstSlot_.assign(1, 0);
    for (const Demand& demand : demands) {
        for (const Share& share : demand.shares) {
            std::uint32_t& slot = slotOfChannel_[share.channel];
            if (slot == noId) {
                slot = static_cast<std::uint32_t>(channels_.size());
                usedChannels_.push_back(share.channel);
                channels_.push_back({.free = capacities[share.channel]});
            }
            slots_.push_back(slot);
        }
        firstSlot_.push_back(slots_.size());
    }
}

void MaxMinSolver::settleRound(std::span<const Demand> demands) {
    const auto slotsOf = [&](std::uint32_t index) {
        return std::span(slots_).subspan(firstSlot_[index], firstSlot_[index + 1] - firstSlot_[index]);
    };
    // A channel on which nothing rises any more has no part in later rounds.
    std::erase_if(contested_, [&](std::uint32_t slot) {
        Channel& channel = channels_[slot];
        channel.level = std::max(channel.free, 0.0) / std::max(channel.weight, 1e-30);
        channel.lowestSeen = channel.level;
        return channel.rising == 0;
    });
    // Until a demand settles, its entry in `rates_` holds the lowest level on its path.
    for (const std::uint32_t index : rising_) {
        double level = demands[index].maxRate / demands[index].weight;
        for (const std::uint32_t slot : slotsOf(index)) {
            level = std::min(level, channels_[slot].level);
        }
        for (const std::uint32_t slot : slotsOf(index)) {
            channels_[slot].lowestSeen = std::min(channels_[slot].lowestSeen, level);
        }
        rates_[index] = level;
    }
    std::erase_if(rising_, [&](std::uint32_t index) {
        const Demand& demand = demands[index];
        const bool settles = rates_[index] >= demand.maxRate / demand.weight ||
                             std::ranges::any_of(slotsOf(index), [&](std::uint32_t slot) {
                                 return channels_[slot].lowestSeen >= channels_[slot].level * (1 - tolerance);
                             });
        if (settles) {
            rates_[index] *= demand.weight;
            const std::uint32_t* slot = slots_.data() + firstSlot_[index];
            for (const Share& share : demand.shares) {
                Channel& channel = channels_[*slot++];
                channel.free -= rates_[index] * share.fraction;
                channel.weight -= demand.weight * share.fraction;
                --channel.rising;
            }
        }
        return settles;
    });
}

} // namespace stallscope
