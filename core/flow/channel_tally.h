#pragma once

#include "core/fabric/network.h"

#include <span>
#include <vector>

namespace stallscope {

/// Sums by channel. Clearing costs only as much as was used.
class ChannelTally {
public:
    void reset(std::size_t channels) {
        for (const ChannelId channel : touched()) {
            sums_[channel] = 0;
            uses_[channel] = Use::None;
        }
        touchedCount_ = 0;
        sums_.resize(channels);
        uses_.resize(channels);
        touched_.resize(channels + 1);
    }

    /// Without a branch, which the processor could not predict.
    void add(ChannelId channel, double amount) {
        touched_[touchedCount_] = channel;
        touchedCount_ += uses_[channel] == Use::None ? 1 : 0;
        uses_[channel] = Use::Touched;
        sums_[channel] += amount;
    }

    void add(std::span<const Share> shares, double amount) {
        for (const Share& share : shares) {
            add(share.channel, amount * share.fraction);
        }
    }

    double operator[](ChannelId channel) const { return sums_[channel]; }
    std::span<const ChannelId> touched() const { return std::span(touched_).first(touchedCount_); }

private:
    /// Not a plain byte, a store to which would make the compiler read everything again.
    enum class Use : std::uint8_t { None, Touched };

    std::vector<double> sums_;
    std::vector<Use> uses_;
    std::vector<ChannelId> touched_;
    std::size_t touchedCount_ = 0;
};

} // namespace stallscope
