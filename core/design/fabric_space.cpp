#include "core/design/fabric_space.h"

#include "core/fabric/inventory.h"

#include <cmath>
#include <numeric>

namespace stallscope {
namespace {

/// 3:1 and 7:1 divide a switch's ports evenly, and so are what is built.
constexpr std::array usualRatios{1.0, 2.0, 3.0, 7.0};
/// One lane.
constexpr DataRate slowestLink{100};

/// As many of a switch's ports as can face down at that ratio, in multiples of `unit`.
int fillPorts(int radix, double ratio, int unit) {
    const int step = ratio == std::floor(ratio) ? std::lcm(unit, static_cast<int>(ratio)) : unit;
    const auto most = static_cast<int>(radix * ratio / (1 + ratio));
    return most >= step ? most / step * step : std::max(1, most);
}

class FabricLister {
public:
    FabricLister(const Scenario& start, const std::set<DesignVariable>& varied)
        : start_(start.fabric), own_(chooseSwitches(start_)), varied_(varied) {}

    std::vector<FabricSpec> list() {
        fabrics_ = {start_};
        if (!start_.custom) {
            isNew(start_);
        }
        const bool variesFabric = varied_.size() > varied_.count(DesignVariable::Stack);
        for (const double gbps : variesFabric ? nicRates() : std::vector<double>()) {
            if (start_.custom && gbps != start_.nicRate().gbps) {
                fabrics_.emplace_back(start_).linkRate = {gbps / own_.planes};
            }
            if (!start_.custom || varied_.contains(DesignVariable::Topology)) {
                addAtNicRate({gbps});
            }
        }
        return std::move(fabrics_);
    }

private:
    /// The scenario's own value is always among them.
    template <typename Value>
    std::vector<Value> valuesOf(DesignVariable variable, Value own, std::vector<Value> others) const {
        others.resize(varied_.contains(variable) ? others.size() : 0);
        if (std::ranges::count(others, own) == 0) {
            others.push_back(own);
        }
        return others;
    }

    std::vector<double> nicRates() const {
        const double own = start_.nicRate().gbps;
        std::vector<double> rates{100, 200, 400, 800};
        std::erase_if(rates, [&](double gbps) {
            return gbps < own / 2 ||
                   gbps > std::min(2 * own, std::max(own, start_.gpu().fastestNicRate().gbps));
        });
        return valuesOf(DesignVariable::LinkSpeed, own, rates);
    }

    std::vector<int> radixesAt(DataRate rate) const {
        std::set<int> radixes;
        for (const SwitchChip& chip : switchChips()) {
            radixes.insert(std::min(chip.maxPorts, static_cast<int>(chip.capacity().gbps / rate.gbps)));
        }
        const double sameCapacity = std::min(own_.radix * own_.cableRate.gbps / rate.gbps, 65536.0);
        return valuesOf(DesignVariable::Switch, static_cast<int>(sameCapacity),
                        {radixes.begin(), radixes.end()});
    }

    /// Leaf-spine stands for the fat-tree too.
    std::vector<Topology> topologies() const {
        using enum Topology;
        return valuesOf(DesignVariable::Topology, start_.hasRails() ? start_.topology : LeafSpine,
                        start_.nicsInNode() > 1 ? std::vector{LeafSpine, RailOptimized, RailOnly}
                                                : std::vector{LeafSpine});
    }

    std::vector<double> ratiosOf(DesignVariable variable, double own) const {
        return valuesOf(variable, own, {usualRatios.begin(), usualRatios.end()});
    }

    void addAtNicRate(DataRate nicRate) {
        for (const int planes : valuesOf(DesignVariable::Planes, own_.planes, {1, 2, 4, 8})) {
            const DataRate rate{nicRate.gbps / planes};
            if (rate < slowestLink && rate != own_.cableRate) {
                continue;
            }
            for (const int radix : radixesAt(rate)) {
                for (const Topology topology : radix >= 2 ? topologies() : std::vector<Topology>()) {
                    FabricSpec fabric = withSwitchesReset(start_, topology);
                    fabric.planes = planes;
                    fabric.linkRate = rate;
                    fabric.switchRadix = radix;
                    addWithLeaves(fabric);
                }
            }
        }
    }

    /// One switch for each plane and rail, with all its ports facing down.
    bool addWithOneTier(FabricSpec fabric) {
        fabric.nicsPerLeaf = fabric.switchRadix;
        const bool isAllowed = varied_.contains(DesignVariable::Tiers) || countTiers(start_) == 1;
        return isAllowed && !fabric.hasSites() && ClosShape(fabric).uplinks == 0 && addIfBuildable(fabric);
    }

    void addWithLeaves(FabricSpec fabric) {
        if (addWithOneTier(fabric)) {
            return;
        }
        for (const double ratio : ratiosOf(DesignVariable::LeafOversubscription, start_.oversubscription)) {
            fabric.oversubscription = ratio;
            if (fabric.hasSites()) {
                // Leaves stay on auto, which divides them evenly among the sites.
                addWithCores(fabric);
                continue;
            }
            fabric.nicsPerLeaf =
                fillPorts(*fabric.switchRadix, ratio, fabric.hasRails() ? 1 : fabric.nicsInNode());
            const bool mayVary = varied_.contains(DesignVariable::Tiers);
            const bool hasThree = countTiers(start_) == 3;
            FabricSpec twoTiers = fabric;
            twoTiers.tiers = fabric.hasRails() ? std::optional(2) : std::nullopt;
            // A third tier over the same leaves adds cost and no bandwidth.
            const bool fitsTwo = (mayVary || !hasThree) && addIfBuildable(twoTiers);
            if (!fitsTwo && (mayVary || hasThree)) {
                addWithCores(fabric);
            }
        }
    }

    void addWithCores(FabricSpec fabric) {
        if (fabric.hasRails()) {
            fabric.tiers = 3;
        } else {
            fabric.topology = Topology::FatTree;
        }
        const ClosShape leaves(fabric);
        const int unit = fabric.topology == Topology::RailOptimized ? fabric.nicsInNode() : 1;
        const auto inCopy = static_cast<int>(divideRoundingUp(leaves.leaves, leaves.copies));
        for (const double ratio :
             ratiosOf(DesignVariable::CoreOversubscription, start_.coreOversubscription)) {
            fabric.coreOversubscription = ratio;
            if (!fabric.hasSites()) {
                fabric.leavesPerPod = std::min(fillPorts(*fabric.switchRadix, ratio, unit),
                                               unit * divideRoundingUp(inCopy, 2 * unit));
            }
            addIfBuildable(fabric);
        }
    }

    bool isNew(const FabricSpec& fabric) {
        const ClosShape shape(fabric);
        const SwitchChoice choice = chooseSwitches(fabric);
        return seen_
            .emplace(std::array{shape.rails, shape.copies, shape.planes, shape.leaves,
                                shape.uplinks > 0 ? shape.leafPorts() : 0, shape.uplinks, shape.spines(),
                                shape.coreUplinks, shape.cores()},
                     choice.radix, choice.cableRate.gbps)
            .second;
    }

    bool addIfBuildable(const FabricSpec& fabric) {
        const ClosShape shape(fabric);
        const bool keepsSites = !fabric.hasSites() || shape.sites == ClosShape(start_).sites;
        const bool isBuildable = keepsSites && shape.linkCount() <= maxCables &&
                                 std::cmp_less_equal(shape.largestSwitchPorts(), *fabric.switchRadix);
        if (isBuildable && isNew(fabric)) {
            fabrics_.push_back(fabric);
        }
        return isBuildable;
    }

    const FabricSpec& start_;
    SwitchChoice own_;
    const std::set<DesignVariable>& varied_;
    std::set<std::tuple<std::array<std::uint32_t, 9>, int, double>> seen_;
    std::vector<FabricSpec> fabrics_;
};

} // namespace

std::vector<FabricSpec> listFabrics(const Scenario& start, const std::set<DesignVariable>& varied) {
    return FabricLister(start, varied).list();
}

FabricSpec withSwitchesReset(FabricSpec fabric, Topology topology) {
    if (fabric.custom) {
        fabric.scaleUpDomain = fabric.gpusInDomain();
        fabric.sites = 1;
        fabric.custom = {};
    }
    fabric.topology = topology;
    fabric.nicsPerLeaf = fabric.spines = fabric.tiers = fabric.leavesPerPod = fabric.cores =
        fabric.switchRadix = std::nullopt;
    fabric.oversubscription = fabric.coreOversubscription = 1;
    fabric.parallelCables = true;
    return fabric;
}

} // namespace stallscope
