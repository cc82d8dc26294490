#pragma once

#include "core/base/random.h"
#include "core/fabric/network.h"

#include <memory>
#include <optional>
#include <vector>

namespace stallscope {

/// Finds the equal-cost paths between two GPUs' NICs. It caches, so each thread needs its own.
/// Both calls append to `shares` and give the number of links on a path, or nothing when there is no path.
class Router {
public:
    virtual ~Router() = default;

    /// One path for each of `queuePairs` equal parts in each plane, hashed independently at each switch.
    /// A flowlet takes instead the least loaded of the links that lead up, given the calls so far.
    virtual std::optional<int> hashed(GpuId from, GpuId to, RandomKey key, int queuePairs,
                                      std::vector<Share>& shares) = 0;
    /// All paths at once.
    virtual std::optional<int> spread(GpuId from, GpuId to, std::vector<Share>& shares) = 0;
    /// Forgets the flowlets placed so far.
    void forgetLoad() { placed_.clear(); }

protected:
    /// Of `count` channels, the one that a flowlet would load least. Ties go round from a random one.
    template <typename ChannelAt>
    std::uint32_t leastLoaded(const Network& network, std::uint32_t count, RandomKey key,
                              ChannelAt channelAt) {
        placed_.resize(network.capacities().size());
        const std::uint32_t start = key.below(count);
        std::uint32_t best = start;
        double mostRoom = 0;
        for (std::uint32_t step = 0; step < count; ++step) {
            const std::uint32_t at = start + step < count ? start + step : start + step - count;
            const ChannelId channel = channelAt(at);
            if (const double room = network.capacities()[channel] / (placed_[channel] + 1); room > mostRoom) {
                mostRoom = room;
                best = at;
            }
        }
        ++placed_[channelAt(best)];
        return best;
    }

private:
    std::vector<std::uint32_t> placed_;
};

/// Works on any graph, by breadth-first search. GPUs forward nothing.
std::unique_ptr<Router> makeGraphRouter(const Network& network);
/// The same paths by arithmetic, for a generated Clos. Its routes go up and then down, never up again.
std::unique_ptr<Router> makeClosRouter(const Network& network);

inline std::unique_ptr<Router> makeRouter(const Network& network) {
    return network.fabric().shape() ? makeClosRouter(network) : makeGraphRouter(network);
}

} // namespace stallscope
