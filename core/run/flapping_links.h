#pragma once

#include "core/fabric/faults.h"

#include <unordered_map>

namespace stallscope {

/// A flap drops all that is sent into the link until it is back or routed round. The sender finds out by
/// timeouts, and gives up if the retries do not outlast the black hole.
struct LinkFlap {
    double perSecond = 0;
    /// Seconds until the link is back or routed round, and until it is back.
    double blackHoleTime = 0;
    double outage = 0;
    /// The share of the time in which the job sends over the link.
    double busyShare = 0;
    /// The share of its pace that the job loses while it is routed round the link.
    double detourLoss = 0;
};

/// The flapping faults of a run, and which traffic crosses them.
class FlappingLinks {
public:
    FlappingLinks(const Network& network, std::span<const PlacedFault> faults);

    bool empty() const { return flaps_.empty(); }
    /// With no share of busy time yet.
    std::span<const LinkFlap> flaps() const { return flaps_; }
    /// The links that routing avoids for part of an outage.
    std::span<const Impairment> avoided() const { return avoided_; }
    /// Adds `share` to the busy share of each flap that the shares cross. `flaps` is a copy of `flaps()`.
    void addUse(std::span<const Share> shares, double share, std::span<LinkFlap> flaps) const;

private:
    std::vector<LinkFlap> flaps_;
    std::vector<Impairment> avoided_;
    std::vector<bool> mayFlap_; ///< by link or pool
    std::unordered_multimap<LinkId, std::size_t> flapsOn_;
};

} // namespace stallscope
