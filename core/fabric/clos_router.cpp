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
        const std::uint32_t source = shape_.leafOf(from);
        const std::uint32_t target = shape_.leafOf(to);
        if (!addEnds(from, to, shares) || (source != target && !isJoined(source, target))) {
            return std::nullopt;
        }
        const float fraction = 1.0F / static_cast<float>(queuePairs);
        Climb climb;
        for (int queuePair = 0; queuePair < queuePairs && source != target; ++queuePair) {
            // Drawing again only for broken paths leaves the other flows where they were.
            RandomStream attempts(key / queuePair);
            do {
                climb = drawClimb(source, target, attempts.next());
            } while (network_.isImpaired() && !works(climb));
            for (std::size_t at = 0; at < climb.count; ++at) {
                shares.push_back({climb.channels[at], fraction});
            }
        }
        return 2 + static_cast<int>(climb.count);
    }

    std::optional<int> spread(GpuId from, GpuId to, std::vector<Share>& shares) override {
        const std::uint32_t source = shape_.leafOf(from);
        const std::uint32_t target = shape_.leafOf(to);
        if (!addEnds(from, to, shares)) {
            return std::nullopt;
        }
        if (source == target) {
            return 2;
        }
        const std::optional<StageCapacities> charges = poolCharges(source, target);
        if (!charges) {
            return std::nullopt;
        }
        const std::array<LinkId, 4> pools = poolsBetween(source, target);
        const bool changesPod = pools[1] != pools[2];
        for (std::size_t stage = 0; stage < pools.size(); stage += changesPod ? 1 : 3) {
            shares.push_back({channelOf(pools[stage], stage < 2 ? Direction::Up : Direction::Down),
                              static_cast<float>((*charges)[stage])});
        }
        return changesPod ? 6 : 4;
    }

private:
    bool addEnds(GpuId from, GpuId to, std::vector<Share>& shares) const {
        shares.push_back({channelOf(from, Direction::Up)});
        shares.push_back({channelOf(to, Direction::Down)});
        return !network_.isImpaired() || (network_.capacityOf(from) > 0 && network_.capacityOf(to) > 0);
    }

    Climb drawClimb(std::uint32_t source, std::uint32_t target, RandomKey key) const {
        const std::uint32_t spines = shape_.spinesPerPod;
        const std::uint32_t firstLane = key.below(shape_.lanes);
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
        if (shape_.pods > 1 && shape_.podOf(source) != shape_.podOf(target)) {
            const std::uint32_t core = (key / 0).below(shape_.coresPerGroup);
            climb.channels[2] =
                channelOf(shape_.coreLink(shape_.podOf(source), parallelLane(2), core), Direction::Up);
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

    bool isJoined(std::uint32_t source, std::uint32_t target) {
        return shape_.lanes > 0 && (!network_.isImpaired() || poolCharges(source, target));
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
            bySpine.push_back({up.capacity(network_.scheme()), down.capacity(network_.scheme())});
        }
        return bySpine;
    }

    /// How much of each pool a byte takes. It is 1 on a sound fabric, and more where the traffic has to
    /// crowd onto some of the pool's links.
    std::optional<StageCapacities> poolCharges(std::uint32_t source, std::uint32_t target) {
        if (shape_.lanes == 0) {
            return std::nullopt;
        }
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
        for (std::uint32_t spine = 0; spine < shape_.spinesPerPod; ++spine) {
            const auto up =
                cablesOf(spine, [&](std::uint32_t lane) { return shape_.leafLink(source, lane); });
            const auto down =
                cablesOf(spine, [&](std::uint32_t lane) { return shape_.leafLink(target, lane); });
            const StageCapacities room{up.capacity(network_.scheme()), cores ? (*cores)[spine][0] : unlimited,
                                       cores ? (*cores)[spine][1] : unlimited,
                                       down.capacity(network_.scheme())};
            if (std::ranges::min(room) > 0) {
                const double weight = up.working();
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
