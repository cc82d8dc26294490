#include "core/fabric/router.h"

#include <algorithm>
#include <array>
#include <map>

namespace stallscope {
namespace {

/// The switch-to-switch channels of one path.
struct Climb {
    std::array<ChannelId, 4> channels{};
    std::size_t count = 0;
};

/// What one spine group can carry at each of the four stages between two leaves:
/// up from the leaf, up from the pod, down to the pod, down to the leaf.
using StageCapacities = std::array<double, 4>;

class ClosRouter final : public Router {
public:
    explicit ClosRouter(const Network& network) : network_(network), shape_(*network.fabric().shape()) {}

    std::optional<int> hashed(GpuId from, GpuId to, RandomKey key, int queuePairs,
                              std::vector<Share>& shares) override {
        return overPlanes(from, to, shares, [&](std::uint32_t source, std::uint32_t target, float part) {
            const RandomKey planeKey = shape_.planes > 1 ? key / Purpose::Hash / source : key;
            Climb climb;
            for (int queuePair = 0; queuePair < queuePairs; ++queuePair) {
                // Drawing again only for broken paths leaves the other flows where they were.
                RandomStream attempts(planeKey / queuePair);
                climb =
                    drawClimb(source, target, attempts.next(), network_.scheme() == RoutingScheme::Flowlet);
                while (network_.isImpaired() && !works(climb)) {
                    climb = drawClimb(source, target, attempts.next(), false);
                }
                for (std::size_t at = 0; at < climb.count; ++at) {
                    shares.push_back({climb.channels[at], part / static_cast<float>(queuePairs)});
                }
            }
            return static_cast<int>(climb.count);
        });
    }

    std::optional<int> spread(GpuId from, GpuId to, std::vector<Share>& shares) override {
        return overPlanes(from, to, shares, [&](std::uint32_t source, std::uint32_t target, float part) {
            const std::array<LinkId, 4> pools = poolsBetween(source, target);
            const StageCapacities charges = *poolCharges(source, target);
            const bool changesPod = pools[1] != pools[2];
            for (std::size_t stage = 0; stage < pools.size(); stage += changesPod ? 1 : 3) {
                shares.push_back({channelOf(pools[stage], stage < 2 ? Direction::Up : Direction::Down),
                                  part * static_cast<float>(charges[stage])});
            }
            return changesPod ? 4 : 2;
        });
    }

private:
    /// Divides a connection among the planes that work. `joinLeaves` adds one plane's shares between two
    /// different leaves, and gives their number of links.
    template <typename JoinLeaves>
    std::optional<int> overPlanes(GpuId from, GpuId to, std::vector<Share>& shares, JoinLeaves joinLeaves) {
        const LinkId out = shape_.hostLink(from);
        const LinkId in = shape_.hostLink(to);
        const std::uint32_t source = shape_.leafOf(from);
        const std::uint32_t target = shape_.leafOf(to);
        if (shape_.copies > 1 && source % shape_.copies != target % shape_.copies) {
            return std::nullopt;
        }
        const auto weightOf = [&](std::uint32_t plane) {
            if (!network_.isImpaired()) {
                return 1.0;
            }
            const double ends = std::min(network_.capacityOf(out + plane), network_.capacityOf(in + plane));
            if (ends == 0 || (source != target && !poolCharges(source + plane, target + plane))) {
                return 0.0;
            }
            return network_.followsCapacity() && !network_.hashesFlows() ? ends : 1.0;
        };
        double allWeights = 0;
        for (std::uint32_t plane = 0; plane < shape_.planes; ++plane) {
            allWeights += weightOf(plane);
        }
        std::optional<int> links;
        for (std::uint32_t plane = 0; allWeights > 0 && plane < shape_.planes; ++plane) {
            if (const auto part = static_cast<float>(weightOf(plane) / allWeights); part > 0) {
                shares.push_back({channelOf(out + plane, Direction::Up), part});
                shares.push_back({channelOf(in + plane, Direction::Down), part});
                links = 2 + (source == target ? 0 : joinLeaves(source + plane, target + plane, part));
            }
        }
        return links;
    }

    Climb drawClimb(std::uint32_t source, std::uint32_t target, RandomKey key, bool byLoad) {
        const auto pickUplink = [&](std::uint32_t count, RandomKey own, LinkId first) {
            const auto channelAt = [=](std::uint32_t at) { return channelOf(first + at, Direction::Up); };
            return byLoad ? leastLoaded(network_, count, own, channelAt) : own.below(count);
        };
        const std::uint32_t spines = shape_.spinesPerPod;
        const std::uint32_t firstLane = pickUplink(shape_.lanes, key, shape_.leafLink(source, 0));
        const auto parallelLane = [&](std::uint64_t hop) {
            if (spines == shape_.lanes) {
                return firstLane;
            }
            const std::uint32_t spine = firstLane % spines;
            return spine + spines * (key / hop).below(divideRoundingUp(shape_.lanes - spine, spines));
        };
        Climb climb{{channelOf(shape_.leafLink(source, firstLane), Direction::Up),
                     channelOf(shape_.leafLink(target, parallelLane(1)), Direction::Down)},
                    2};
        if (shape_.coresPerGroup > 0 && shape_.podOf(source) != shape_.podOf(target)) {
            const LinkId firstToCore = shape_.coreLink(shape_.podOf(source), parallelLane(2), 0);
            const std::uint32_t core = pickUplink(shape_.coresPerGroup, key / 0, firstToCore);
            climb.channels[2] = channelOf(firstToCore + core, Direction::Up);
            climb.channels[3] =
                channelOf(shape_.coreLink(shape_.podOf(target), parallelLane(3), core), Direction::Down);
            climb.count = 4;
        }
        return climb;
    }

    bool works(const Climb& climb) const {
        return std::ranges::all_of(std::span(climb.channels).first(climb.count),
                                   [&](ChannelId channel) { return network_.capacities()[channel] > 0; });
    }

    std::array<LinkId, 4> poolsBetween(std::uint32_t source, std::uint32_t target) const {
        return {network_.leafPool(source), network_.podPool(shape_.podOf(source)),
                network_.podPool(shape_.podOf(target)), network_.leafPool(target)};
    }

    /// The cables from a leaf, or from a pod to one core, that belong to one spine.
    template <typename LinkOfLane>
    Network::Bundle cablesOf(std::uint32_t spine, LinkOfLane linkOfLane, Network::Bundle bundle = {}) const {
        for (std::uint32_t lane = spine; lane < shape_.lanes; lane += shape_.spinesPerPod) {
            bundle.add(network_.capacityOf(linkOfLane(lane)));
        }
        return bundle;
    }

    /// By spine, the capacity up from one pod and down to the other over the cores that reach both.
    const std::vector<std::array<double, 2>>& coreCapacities(std::uint32_t source, std::uint32_t target) {
        auto& bySpine = coreCapacities_[{source, target}];
        for (auto spine = static_cast<std::uint32_t>(bySpine.size()); spine < shape_.spinesPerPod; ++spine) {
            Network::Bundle up;
            Network::Bundle down;
            for (std::uint32_t core = 0; core < shape_.coresPerGroup; ++core) {
                const auto upLink = [&](std::uint32_t lane) { return shape_.coreLink(source, lane, core); };
                const auto downLink = [&](std::uint32_t lane) { return shape_.coreLink(target, lane, core); };
                if (cablesOf(spine, upLink).working() > 0 && cablesOf(spine, downLink).working() > 0) {
                    up = cablesOf(spine, upLink, up);
                    down = cablesOf(spine, downLink, down);
                }
            }
            bySpine.push_back({up.capacity(network_), down.capacity(network_)});
        }
        return bySpine;
    }

    /// How much of each pool a byte takes. It is 1 on a sound fabric, and more where the traffic has to
    /// crowd onto some of the pool's links.
    std::optional<StageCapacities> poolCharges(std::uint32_t source, std::uint32_t target) {

        const std::array<LinkId, 4> pools = poolsBetween(source, target);
        if (!network_.isImpaired() ||
            std::ranges::none_of(pools, [&](LinkId pool) { return network_.isUneven(pool); })) {
            return StageCapacities{1, 1, 1, 1};
        }
        const auto* cores =
            pools[1] == pools[2] ? nullptr : &coreCapacities(shape_.podOf(source), shape_.podOf(target));
        constexpr double unlimited = std::numeric_limits<double>::infinity();
        StageCapacities charges{};
        double totalWeight = 0;
        double coreRoom = 0;
        for (std::uint32_t spine = 0; spine < shape_.spinesPerPod; ++spine) {
            const auto up =
                cablesOf(spine, [&](std::uint32_t lane) { return shape_.leafLink(source, lane); });
            const auto down =
                cablesOf(spine, [&](std::uint32_t lane) { return shape_.leafLink(target, lane); });
            const StageCapacities room{up.capacity(network_), cores ? (*cores)[spine][0] : unlimited,
                                       cores ? (*cores)[spine][1] : unlimited, down.capacity(network_)};
            coreRoom += std::min(room[1], room[2]);
            if (std::ranges::min(room) > 0) {
                const double weight = network_.followsCapacity() ? std::ranges::min(room) : up.working();
                totalWeight += weight;
                for (std::size_t stage = 0; stage < room.size(); ++stage) {
                    charges[stage] = std::max(charges[stage], weight / room[stage]);
                }
            }
        }
        if (totalWeight == 0) {
            return std::nullopt;
        }
        for (std::size_t stage = 0; stage < charges.size(); ++stage) {
            charges[stage] *= network_.capacityOf(pools[stage]) / totalWeight;
        }
        // The leaves of a pod together fill whatever room its spines have upwards.
        for (std::size_t stage = 1; cores != nullptr && network_.followsCapacity() && stage <= 2; ++stage) {
            charges[stage] = network_.capacityOf(pools[stage]) / coreRoom;
        }
        return charges;
    }

    const Network& network_;
    const ClosShape& shape_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::array<double, 2>>> coreCapacities_;
};

} // namespace

std::unique_ptr<Router> makeClosRouter(const Network& network) {
    return std::make_unique<ClosRouter>(network);
}

} // namespace stallscope
