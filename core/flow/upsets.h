#pragma once

#include "core/fabric/faults.h"
#include "core/flow/mishaps.h"

#include <unordered_map>

namespace stallscope {

/// Faults that strike now and then, and hold up a whole step or request. Times are seconds.
class Upsets {
public:
    /// A flap drops all that is sent into the link until it is back or routed round. The sender finds out by
    /// timeouts, and gives up if the retries do not outlast the dark.
    struct Flap {
        double perSecond = 0;
        double dark = 0;
        double outage = 0;
        /// The share of the time in which the job sends over the link.
        double busyShare = 0;
        /// The share of its pace that the job loses while it is routed round the link.
        double detourLoss = 0;
    };

    struct FlapCost {
        double delay = 0;
        double stalls = 0;
    };

    Upsets() = default;
    /// `period` is the length of a step, or the time between requests.
    Upsets(const TransportSpec& transport, double period);

    void addPause(Rank rank, const FaultSpec& fault);
    void addFlap(const Flap& flap);

    /// For one period. The chance of at least one is 1 − exp(−hazard).
    double hazard(Mishap kind) const { return kind == Mishap::Flap ? flapHazard_ : pauseHazard_; }
    /// Of a flap that meets traffic, and of one that outlasts the retries.
    double lossHazard() const { return lossHazard_; }
    double fatalHazard() const { return fatalHazard_; }

    /// Adds each paused rank's pause to its clock, and gives the longest.
    double delayStarts(const MishapDraw& draw, std::span<double> clock) const;
    FlapCost drawFlaps(const MishapDraw& draw) const;

private:
    struct Pause {
        Rank rank = 0;
        double hazard = 0;
        double length = 0;
    };

    /// The chance that a flap leaves the job's traffic in the dark for longer than `time`.
    double chanceDarkerThan(const Flap& flap, double time) const;
    /// The span of such chances over which a flap costs time and is survived.
    std::pair<double, double> survivedSpan(const Flap& flap) const;
    double hazardOf(const Flap& flap) const;

    double period_ = 0;
    double timeout_ = 0;
    int retries_ = 0;
    std::vector<Pause> pauses_;
    std::vector<Flap> flaps_;
    double pauseHazard_ = 0;
    double flapHazard_ = 0;
    double lossHazard_ = 0;
    double fatalHazard_ = 0;
};

/// The flapping faults of a run, and which traffic crosses them.
class FlappingLinks {
public:
    FlappingLinks(const Network& network, std::span<const PlacedFault> faults);

    bool empty() const { return flaps_.empty(); }
    /// With no share of busy time yet.
    std::span<const Upsets::Flap> flaps() const { return flaps_; }
    /// The links that routing avoids for part of an outage.
    std::span<const Impairment> avoided() const { return avoided_; }
    /// Adds `share` to the busy share of each flap that the shares cross. `flaps` is a copy of `flaps()`.
    void addUse(std::span<const Share> shares, double share, std::span<Upsets::Flap> flaps) const;

private:
    std::vector<Upsets::Flap> flaps_;
    std::vector<Impairment> avoided_;
    std::vector<bool> mayFlap_; ///< by link or pool
    std::unordered_multimap<LinkId, std::size_t> flapsOn_;
};

} // namespace stallscope
