#pragma once

#include "core/flow/channel_tally.h"
#include "core/flow/requests.h"

namespace stallscope {

/// One replica of an inference job in one run: how long it takes to serve a request. Times are seconds.
class Replica {
public:
    Replica(const Serving& serving, std::uint32_t index);

    /// For a median GPU and idle links.
    double quietService() const { return compute_ * slowest_ + transferTime_; }
    /// Roughly, to tell the replicas that differ.
    double usualService() const;
    double lossHazard() const;
    double fatalHazard() const;

    void addFlaps(const FlappingLinks& flapping);
    /// Other replicas' transfers come and go at random, which leaves it the capacity that they do not use.
    void shareWith(const ChannelTally& meanLoad);
    /// What it gets while a stage of a training job is on the links, as a share of its speed. `weights` and
    /// `used` are that stage's, by channel.
    double speedBeside(const JobSpec& other, const ChannelTally& weights, const ChannelTally& used) const;
    /// A neighbour slows it to `speed` for `busy` seconds of every `period`.
    void addBursts(double busy, double period, double speed) { bursts_.push_back({busy, period, speed}); }

    Service serve(RandomStream& random) const;

private:
    struct Use {
        ChannelId channel = 0;
        double bytes = 0;
        double weight = 0;
    };

    struct Bursts {
        double busy = 0;
        double period = 0;
        double speed = 0;

        /// How long `work` seconds of transfer take from `phase` seconds into the period.
        double stretch(double work, double phase) const;
    };

    template <typename Rate>
    double wireTime(Rate rateOf) const;
    void drawCompute(RandomStream& random, Service& service) const;
    double drawLosses(RandomStream& random) const;

    const Serving* serving_;
    const JobSpec* spec_;
    std::uint32_t size_;
    double compute_;
    double slowest_ = 1;
    std::vector<double> slowFactors_;
    std::vector<Use> uses_;
    std::span<const Share> shares_;
    ByLoss<std::span<const MishapSite>> sites_{};
    double wireTime_ = 0;
    double transferTime_ = 0;
    double crowding_ = 1;
    std::vector<Bursts> bursts_;
    Upsets upsets_;
    double meanPause_ = 0;
};

} // namespace stallscope
