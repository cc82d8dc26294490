#include "core/cost/fabric_needs.h"

#include "core/scenario/custom_fabric.h"

#include <cmath>
#include <map>
#include <set>

namespace stallscope {
namespace {

/// Assumed: a cable's way up and down within a rack, and the width of a rack.
constexpr Metres withinRack{1.4};
constexpr Metres rackWidth{0.6};

Metres lengthOfDelay(Seconds delay) {
    return {std::round(1e4 * (delay / Distance{1}.inFibre())) / 10};
}

/// The leaf stands in the middle of the racks that hold its GPUs. The farthest rack decides for all.
bool copperReaches(const Scenario& scenario, double gpusUnderLeaf) {
    const double racks = std::ceil(gpusUnderLeaf / scenario.gpusInRack());
    return withinRack.value + rackWidth.value * std::floor(racks / 2) <=
           scenario.prices.copperReach.value + 1e-9;
}

SwitchGroup& groupAt(FabricNeeds& needs, Tier tier) {
    return needs.switches.at(static_cast<std::size_t>(tier));
}

/// The simulated cores stand halfway between the sites. Real ones are spread over the sites, which gives the
/// same delay: a link to a core either stays in its site or goes the whole way.
void addCoreLinks(const FabricSpec& spec, const ClosShape& shape, LinkGroup local, FabricNeeds& needs) {
    const double simulated = static_cast<double>(shape.pods) * shape.uplinks * shape.coreUplinks;
    const double all = std::ceil(simulated * shape.coreRate.gbps / local.rate.gbps - 1e-6);
    LinkGroup far = local;
    far.length = {std::max(local.length.value, 1000 * spec.siteDistance.km)};
    far.count = std::ceil(all * (shape.sites - 1) / shape.sites);
    local.count = all - far.count;
    needs.links.insert(needs.links.end(), {local, far});
}

FabricNeeds needsOfClos(const Scenario& scenario) {
    const FabricSpec& spec = scenario.fabric;
    const SwitchChoice choice = chooseSwitches(spec);
    const ClosShape shape(spec, choice);
    FabricNeeds needs{.linksPerNic = choice.planes};
    const auto addTier = [&](Tier tier, std::uint32_t count, std::uint64_t ports) {
        groupAt(needs, tier) = {static_cast<double>(count),
                                static_cast<int>(std::clamp<std::uint64_t>(ports, choice.radix, 1U << 30)),
                                choice.cableRate};
    };
    addTier(Tier::Leaf, shape.leaves, shape.leafPorts());
    addTier(Tier::Spine, shape.spines(), shape.spinePorts());
    addTier(Tier::Core, shape.cores(), shape.corePorts());

    // A copper cable cannot take one NIC's lanes to several leaves, and the leaves of rails stand at the end
    // of a row.
    const double gpusUnderLeaf =
        std::min(shape.nicsPerLeaf, shape.nics) * static_cast<double>(shape.gpus) / shape.nics;
    const bool isCopper = choice.planes == 1 && shape.rails <= 1 && copperReaches(scenario, gpusUnderLeaf);
    const Metres length = lengthOfDelay(spec.linkLatency);
    needs.links = {{Tier::Gpu, Tier::Leaf, choice.cableRate, length, isCopper,
                    static_cast<double>(shape.nics) * shape.planes},
                   {Tier::Leaf, Tier::Spine, choice.cableRate, length, false,
                    static_cast<double>(shape.leaves) * shape.uplinks}};
    addCoreLinks(spec, shape, {Tier::Spine, Tier::Core, choice.cableRate, length}, needs);
    return needs;
}

/// Counts what is plugged into each switch of a custom fabric.
class CustomCounter {
public:
    explicit CustomCounter(const Scenario& scenario)
        : scenario_(scenario), custom_(*scenario.fabric.custom), switches_(custom_.switchCount()) {
        for (std::uint32_t node = 0; node < custom_.nodes.size(); ++node) {
            nodeOfGpu_.insert(nodeOfGpu_.end(), custom_.nodes[node].gpus, node);
        }
        std::ranges::for_each(custom_.links, [this](const CustomFabric::Cables& cables) { plugIn(cables); });
    }

    FabricNeeds needs() const {
        FabricNeeds needs{.linksPerNic = chooseSwitches(scenario_.fabric).planes};
        for (VertexId index = 0; index < switches_.size(); ++index) {
            const Plugged& own = switches_[index];
            SwitchGroup& group = groupAt(needs, tierOf(index + gpus()));
            const double gbps = std::max(group.ports * group.portRate.gbps, own.gbps);
            group.ports = std::max({1, group.ports, own.ports});
            group.portRate = {gbps / group.ports};
            ++group.count;
        }
        std::map<std::tuple<Tier, Tier, double, double, bool>, double> counts;
        for (const CustomFabric::Cables& cables : custom_.links) {
            const Metres length = lengthOfDelay(cables.latency.value_or(scenario_.fabric.linkLatency));
            counts[{tierOf(cables.lower), tierOf(cables.upper), rateOf(cables), length.value,
                    isCopper(cables, length, needs.linksPerNic)}] += cables.count;
        }
        for (const auto& [kind, count] : counts) {
            const auto [lower, upper, gbps, metres, copper] = kind;
            needs.links.push_back({lower, upper, {gbps}, {metres}, copper, count});
        }
        return needs;
    }

private:
    struct Plugged {
        int ports = 0;
        double gbps = 0;
        std::set<std::uint32_t> nodes;
        double gpusOfNodes = 0;
        double nics = 0;
    };

    VertexId gpus() const { return static_cast<VertexId>(nodeOfGpu_.size()); }

    double rateOf(const CustomFabric::Cables& cables) const {
        return cables.rate.gbps / custom_.nicRate.gbps * scenario_.fabric.portRate().gbps;
    }

    Tier tierOf(VertexId vertex) const {
        if (vertex < gpus()) {
            return Tier::Gpu;
        }
        const std::size_t index = vertex - gpus();
        if (index < custom_.switches[0].size()) {
            return Tier::Leaf;
        }
        return index < custom_.switches[0].size() + custom_.switches[1].size() ? Tier::Spine : Tier::Core;
    }

    void plugIn(const CustomFabric::Cables& cables) {
        for (const VertexId end : {cables.lower, cables.upper}) {
            if (end >= gpus()) {
                switches_[end - gpus()].ports += cables.count;
                switches_[end - gpus()].gbps += cables.count * rateOf(cables);
            }
        }
        Plugged& leaf = switches_[cables.upper - gpus()];
        leaf.nics += cables.lower < gpus() ? 1 : 0;
        if (cables.lower < gpus() && leaf.nodes.insert(nodeOfGpu_[cables.lower]).second) {
            leaf.gpusOfNodes += custom_.nodes[nodeOfGpu_[cables.lower]].gpus;
        }
    }

    /// A delay that the file gives is a length. Else the racks decide, as in a generated fabric.
    bool isCopper(const CustomFabric::Cables& cables, Metres length, int planes) const {
        const Metres reach = scenario_.prices.copperReach;
        if (cables.latency) {
            return reach.value > 0 && length.value <= reach.value;
        }
        const Plugged& leaf = switches_[cables.upper - gpus()];
        const bool isOnRails = leaf.nics < leaf.gpusOfNodes;
        return cables.lower < gpus() && planes == 1 && !isOnRails &&
               copperReaches(scenario_, leaf.gpusOfNodes);
    }

    const Scenario& scenario_;
    const CustomFabric& custom_;
    std::vector<std::uint32_t> nodeOfGpu_;
    std::vector<Plugged> switches_;
};

} // namespace

FabricNeeds findFabricNeeds(const Scenario& scenario) {
    FabricNeeds needs = scenario.fabric.custom ? CustomCounter(scenario).needs() : needsOfClos(scenario);
    std::erase_if(needs.links, [](const LinkGroup& group) { return group.count <= 0; });
    return needs;
}

} // namespace stallscope
