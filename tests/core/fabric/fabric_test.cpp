#include "tests/support/properties.h"

#include "core/base/text.h"
#include "core/fabric/inventory.h"
#include "core/fabric/router.h"
#include "tests/support/fabrics.h"
#include "tests/support/scenarios.h"

#include <map>

namespace stallscope::test {
namespace {

FabricSpec anyClos() {
    FabricSpec spec;
    spec.topology =
        anyOf({Topology::LeafSpine, Topology::FatTree, Topology::RailOptimized, Topology::RailOnly});
    spec.planes = anyOf({1, 1, 2});
    spec.nicsPerNode = anyOf<std::optional<int>>({std::nullopt, 1, 2});
    spec.gpus = anyOf(2, 150);
    spec.gpusPerNode = anyOf(1, 5);
    spec.nicsPerLeaf = anyOf(1, 8);
    spec.oversubscription = anyOf(1, 3);
    spec.coreOversubscription = anyOf(1, 2);
    spec.spines = anyOf<std::optional<int>>({std::nullopt, 1, 2});
    spec.leavesPerPod = anyOf<std::optional<int>>({std::nullopt, 2, 5});
    return spec;
}

/// By link channel, with pools dealt onto their links.
std::map<ChannelId, double> onLinks(const Network& network, const std::vector<Share>& shares) {
    std::map<ChannelId, double> parts;
    for (const Share& share : shares) {
        const LinkId id = linkOf(share.channel);
        const LinkRange links = network.isPool(id) ? network.linksOf(id) : LinkRange{id, 1};
        for (LinkId link = links.first; link < links.first + links.count; ++link) {
            parts[channelOf(link, directionOf(share.channel))] +=
                share.fraction * (network.isPool(id) ? network.partOfPool(id, link) : 1);
        }
    }
    return parts;
}

/// All that enters a vertex leaves it, but for one unit out of the sender and into the receiver.
bool conservesFlow(const Fabric& fabric, const std::map<ChannelId, double>& parts, GpuId from, GpuId to) {
    std::vector<double> surplus(fabric.vertices().size());
    surplus[from] = 1;
    surplus[to] = -1;
    for (const auto& part : parts) {
        const Link& link = fabric.links()[linkOf(part.first)];
        const double upward = directionOf(part.first) == Direction::Up ? part.second : -part.second;
        surplus[link.lower] -= upward;
        surplus[link.upper] += upward;
    }
    return std::ranges::all_of(surplus, [](double left) { return std::abs(left) < 1e-5; });
}

std::string warningsOf(const Overrides& overrides) {
    const FabricSpec spec = defaultsWith(overrides).fabric;
    return join(designWarnings(buildClos(spec), spec), " ");
}

} // namespace

class FabricTest : public QObject {
    Q_OBJECT

private slots:
    static void aFatTreeHasItsTextbookCounts() {
        // With k-port switches: k³/4 hosts, k²/2 leaves and as many spines, k²/4 cores, 3k³/4 cables.
        const Inventory parts =
            takeInventory(buildClos(defaultsWith({"fabric.topology=fat-tree", "fabric.gpus=1024",
                                                  "fabric.switch_radix=16", "fabric.nics_per_leaf=8"})
                                        .fabric));
        QCOMPARE(parts.leaves, 128U);
        QCOMPARE(parts.spines, 128U);
        QCOMPARE(parts.cores, 64U);
        QCOMPARE(parts.cables, 3072U);
        QCOMPARE(parts.switchPorts, 320U * 16);
        QCOMPARE(parts.bisection.gbps, 512 * 400.0);
    }

    static void oversubscriptionDividesTheBisection() {
        const Inventory parts = takeInventory(buildClos(defaultsWith({"fabric.oversubscription=4"}).fabric));
        QCOMPARE(parts.spines, 8U);
        QCOMPARE(parts.bisection.gbps, 128 * 400.0 / 4);
    }

    static void railsGiveEachGpuOfANodeItsOwnLeaf() {
        const Fabric fabric =
            buildClos(defaultsWith({"fabric.topology=rail-optimized", "fabric.gpus=300"}).fabric);
        QVERIFY(fabric.findLink("gpu250-leaf2"));
        QVERIFY(fabric.findLink("gpu299-leaf11"));
        QCOMPARE(fabric.count(Tier::Leaf), 16U);
    }

    static void warnsOfSwitchesThatAreTooSmall() {
        QCOMPARE(warningsOf({"fabric.gpus=2048"}), "");
        VERIFY_CONTAINS(warningsOf({"fabric.gpus=2049"}), "A spine needs 65 ports");
    }

    static void everyNameFindsItsElement() {
        QVERIFY(holds([] {
            const Fabric fabric = buildClos(anyClos());
            for (LinkId link = 0; link < fabric.links().size(); ++link) {
                RC_ASSERT(fabric.findLink(fabric.linkName(link)).value_or(noId) == link);
            }
        }));
    }

    static void closArithmeticFindsThePathsOfTheGraph() {
        QVERIFY(holds([] {
            Scenario scenario;
            scenario.fabric = anyClos();
            const Fabric fabric = buildClos(scenario.fabric);
            const Network network(fabric, scenario, RoutingScheme::Spray);
            const GpuId from = fabric.nicHolder(anyOf(0, scenario.fabric.gpus - 1));
            const GpuId to = fabric.nicHolder(anyOf(0, scenario.fabric.gpus - 1));
            RC_PRE(from != to);

            std::vector<Share> byArithmetic;
            std::vector<Share> bySearch;
            const std::optional<int> links = makeClosRouter(network)->spread(from, to, byArithmetic);
            RC_ASSERT(makeGraphRouter(network)->spread(from, to, bySearch).value_or(0) == links.value_or(0));
            RC_SUCCEED_IF(!links);
            std::map<ChannelId, double> expected = onLinks(network, bySearch);
            RC_ASSERT(conservesFlow(fabric, expected, from, to));
            for (const auto& part : onLinks(network, byArithmetic)) {
                RC_ASSERT(isNear(part.second, expected[part.first], 1e-5));
            }

            std::vector<Share> hashed;
            makeClosRouter(network)->hashed(from, to, RandomKey(anyOf(0, 999)), anyOf(1, 4), hashed);
            RC_ASSERT(conservesFlow(fabric, onLinks(network, hashed), from, to));
        }));
    }

    static void routesOverAnIrregularGraph() {
        const auto fabric = irregularFabric();
        const Network network(*fabric, {}, RoutingScheme::Spray);
        std::vector<Share> shares;
        QCOMPARE(makeRouter(network)->spread(1, 3, shares).value_or(0), 5);
        std::map<ChannelId, double> parts = onLinks(network, shares);
        QVERIFY(conservesFlow(*fabric, parts, 1, 3));
        // Two of leaf0's three cables lead to spine0. The way through gpu0 is as short, but GPUs do not
        // forward.
        VERIFY_NEAR(parts[channelOf(*fabric->findLink("leaf1-spine0"), Direction::Down)], 2.0 / 3, 1e-6);
        QCOMPARE(parts.count(channelOf(*fabric->findLink("gpu0-leaf0"), Direction::Down)), 0U);

        // gpu1 sends to gpu3 over the 100G link.
        const Scenario scenario =
            withCollective(bareScenario({"fabric.gpus=4", "jobs.0.gpu_ids=1,3"}), shiftBy(1));
        VERIFY_NEAR(runStudy(scenario, {.fabric = fabric})->jobs[0].stepTime.mean(),
                    mebibytes(256).asDouble() / 12.5e9, 1e-3);
    }
};

} // namespace stallscope::test

QTEST_APPLESS_MAIN(stallscope::test::FabricTest)
#include "fabric_test.moc"
