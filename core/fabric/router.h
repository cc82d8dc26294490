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

    /// One path for each of `queuePairs` equal parts, hashed independently at each switch.
    virtual std::optional<int> hashed(GpuId from, GpuId to, RandomKey key, int queuePairs,
                                      std::vector<Share>& shares) = 0;
    /// All paths at once.
    virtual std::optional<int> spread(GpuId from, GpuId to, std::vector<Share>& shares) = 0;
};

/// Works on any graph, by breadth-first search. GPUs forward nothing.
std::unique_ptr<Router> makeGraphRouter(const Network& network);
/// The same paths by arithmetic, for a generated Clos. Its routes go up and then down, never up again.
std::unique_ptr<Router> makeClosRouter(const Network& network);

inline std::unique_ptr<Router> makeRouter(const Network& network) {
    return network.fabric().shape() ? makeClosRouter(network) : makeGraphRouter(network);
}

} // namespace stallscope
