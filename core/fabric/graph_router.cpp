#include "core/fabric/router.h"

#include "core/fabric/next_hops.h"

#include <algorithm>
#include <map>

namespace stallscope {
namespace {

class GraphRouter final : public Router {
public:
    explicit GraphRouter(const Network& network) : network_(network), nextHops_(network) {}

    std::optional<int> hashed(GpuId from, GpuId to, RandomKey key, int queuePairs,
                              std::vector<Share>& shares) override {
        const std::size_t first = shares.size();
        int links = 0;
        const int planes = network_.planes();
        for (int queuePair = 0; queuePair < queuePairs * planes; ++queuePair) {
            links = 0;
            for (VertexId at = from; at != to; ++links) {
                hops_ = nextHops_.find(at, to);
                if (hops_.empty()) {
                    return std::nullopt;
                }
                // A NIC with several ports has each queue pair once on each.
                const NextHop hop = at == from && planes > 1 ? hops_[queuePair % hops_.size()]
                                                             : pickHop(key / queuePair / at);
                addShare(shares, first, hop.channel, 1.0F / static_cast<float>(queuePairs * planes));
                at = hop.next;
            }
        }
        return links;
    }

    std::optional<int> spread(GpuId from, GpuId to, std::vector<Share>& shares) override {
        std::map<VertexId, double> front{{from, 1.0}};
        int links = 0;
        for (; !front.contains(to); ++links) {
            std::map<VertexId, double> next;
            for (const auto& [at, part] : front) {
                hops_ = nextHops_.find(at, to);
                if (hops_.empty()) {
                    return std::nullopt;
                }
                double allWeights = 0;
                for (const NextHop& hop : hops_) {
                    allWeights += weightOf(hop);
                }
                for (const NextHop& hop : hops_) {
                    const double fraction = part * weightOf(hop) / allWeights;
                    shares.push_back({hop.channel, static_cast<float>(fraction)});
                    next[hop.next] += fraction;
                }
            }
            front = std::move(next);
        }
        return links;
    }

private:
    static void addShare(std::vector<Share>& shares, std::size_t first, ChannelId channel, float fraction) {
        const std::span own = std::span(shares).subspan(first);
        if (const auto found = std::ranges::find(own, channel, &Share::channel); found != own.end()) {
            found->fraction += fraction;
        } else {
            shares.push_back({channel, fraction});
        }
    }

    double weightOf(const NextHop& hop) const {
        return network_.followsCapacity() ? network_.capacities()[hop.channel] : 1;
    }

    NextHop pickHop(RandomKey key) {
        const auto count = static_cast<std::uint32_t>(hops_.size());
        if (network_.scheme() != RoutingScheme::Flowlet) {
            return hops_[key.below(count)];
        }
        return hops_[leastLoaded(network_, count, key, [&](std::uint32_t at) { return hops_[at].channel; })];
    }

    const Network& network_;
    NextHops nextHops_;
    std::span<const NextHop> hops_;
};

} // namespace

std::unique_ptr<Router> makeGraphRouter(const Network& network) {
    return std::make_unique<GraphRouter>(network);
}

} // namespace stallscope
