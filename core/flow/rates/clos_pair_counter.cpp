#include "core/flow/rates/clos_pair_counter.h"

#include "core/base/cancellation.h"
#include "core/transport/wire.h"

namespace stallscope {
namespace {

/// Adds up "every sender to every receiver" in time linear in their number.
class PairCounter {
public:
    PairCounter(const JobRoutes& routes, PortTally& load)
        : routes_(routes), shape_(*routes.network.fabric().shape()), load_(load),
          sendersUnder_(shape_.leaves + shape_.pods), receiversUnder_(sendersUnder_) {}

    /// All ordered pairs of `ranks`, each rank with itself too.
    void addAllPairs(std::span<const Rank> ranks, double bytes) {
        const RankLayout& layout = routes_.layout;
        for (std::uint32_t rail = 0; rail < (layout.relays() ? layout.railCount() : 1); ++rail) {
            senders_.clear();
            receivers_.clear();
            for (const Rank rank : ranks) {
                const GpuId exit = routes_.gpus[layout.exitTowards(rank, rail)];
                if (senders_.empty() || senders_.back().gpu != exit) {
                    senders_.push_back(endAt(exit));
                }
                ++senders_.back().count;
                if (!layout.relays() || layout.railOf(rank) == rail) {
                    receivers_.push_back(endAt(routes_.gpus[rank]));
                    receivers_.back().count = 1;
                }
            }
            const double senderCount = countUnder(senders_, sendersUnder_, 1);
            const double receiverCount = countUnder(receivers_, receiversUnder_, 1);
            addSide(senders_, Direction::Up, receiverCount, receiversUnder_, bytes);
            addSide(receivers_, Direction::Down, senderCount, sendersUnder_, bytes);
            countUnder(senders_, sendersUnder_, -1);
            countUnder(receivers_, receiversUnder_, -1);
        }
    }

private:
    struct End {
        GpuId gpu = 0;
        std::uint32_t leaf = 0;
        std::uint32_t pod = 0;
        double count = 0;
    };

    End endAt(GpuId gpu) const {
        const std::uint32_t leaf = shape_.leafOf(gpu);
        return {gpu, leaf, shape_.podOf(leaf)};
    }

    double countUnder(std::span<const End> ends, std::vector<double>& under, double sign) const {
        double total = 0;
        for (const End& end : ends) {
            under[end.leaf] += sign * end.count;
            under[shape_.leaves + end.pod] += sign * end.count;
            total += end.count;
        }
        return total;
    }

    void addSide(std::span<const End> ends, Direction direction, double peers,
                 std::span<const double> peersUnder, double bytes) {
        const Network& network = routes_.network;
        for (const End& end : ends) {
            // A plane whose port is down leaves its part to the others.
            const auto weightOf = [&](std::uint32_t plane) {
                const double capacity = network.capacityOf(shape_.hostLink(end.gpu, plane));
                return capacity > 0 && (network.hashesFlows() || !network.followsCapacity()) ? 1 : capacity;
            };
            double allWeights = 0;
            for (std::uint32_t plane = 0; plane < shape_.planes; ++plane) {
                allWeights += weightOf(plane);
            }
            for (std::uint32_t plane = 0; allWeights > 0 && plane < shape_.planes; ++plane) {
                const double each = bytes * end.count * weightOf(plane) / allWeights;
                load_.add(portOf(shape_.hostLink(end.gpu, plane), direction), each * peers);
                load_.add(portOf(network.leafPool(end.leaf + plane), direction),
                          each * (peers - peersUnder[end.leaf]));
                load_.add(portOf(network.podPool(end.pod + plane), direction),
                          each * (peers - peersUnder[shape_.leaves + end.pod]));
            }
        }
    }

    const JobRoutes& routes_;
    const ClosShape& shape_;
    PortTally& load_;
    std::vector<End> senders_;
    std::vector<End> receivers_;
    /// By leaf, then by pod.
    std::vector<double> sendersUnder_;
    std::vector<double> receiversUnder_;
};

} // namespace

void countPairsOnClos(const Phase& phase, const JobRoutes& routes, PortTally& load,
                      const std::stop_token& stop) {
    PairCounter counter(routes, load);
    for (const Channel& channel : phase.channels) {
        throwIfStopped(stop);
        const Group& group = phase.groups[channel.group];
        const double bytes = onTheWire(channel.message, routes.scenario.transport).bytes;
        if (group.nodeCount() > 1) {
            counter.addAllPairs(group.ranks, bytes);
            for (std::uint32_t node = 0; node < group.nodeCount(); ++node) {
                counter.addAllPairs(group.ranksOn(node), -bytes);
            }
        }
    }
}

} // namespace stallscope
