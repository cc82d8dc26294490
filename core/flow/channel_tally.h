#pragma once

#include "core/fabric/network.h"

#include <span>
#include <vector>

namespace stallscope {

/// Sums by channel. Clearing costs only as much as was used.
class ChannelTally {
public:
    void reset(std::size_t channels) {
        for (const ChannelId channel : touched_) {
            sums_[channel] = 0;
            isTouched_[channel] = 0;
        }
        touched_.clear();
        sums_.resize(channels);
        isTouched_.resize(channels);
    }

    void add(ChannelId channel, double amount) {
        if (isTouched_[channel] == 0) {
            isTouched_[channel] = 1;
            touched_.push_back(channel);
        }
        sums_[channel] += amount;
    }

    void add(std::span<const Share> shares, double amount) {
        for (const Share& share : shares) {
            add(share.channel, amount * share.fraction);
        }
    }

    double operator[](ChannelId channel) const { return sums_[channel]; }
    std::span<const ChannelId> touched() const { return touched_; }

private:
    std::vector<double> sums_;
    std::vector<std::uint8_t> isTouched_;
    std::vector<ChannelId> touched_;
};

} // namespace stallscope
