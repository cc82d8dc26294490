#include "tests/support/checks.h"

#include "core/base/text.h"
#include "core/diagnosis/diagnosis.h"
#include "core/fabric/faults.h"
#include "core/formats/fabric_graph.h"
#include "core/imports/opened_file.h"
#include "core/imports/topology/slurm/host_list.h"
#include "core/run/impairments.h"
#include "core/scenario/code/scenario_code.h"
#include "core/scenario/custom_fabric.h"
#include "core/scenario/json/scenario_json.h"
#include "core/study/scale_down.h"
#include "tests/support/scenarios.h"
#include "tests/support/topologies.h"

#include <QXmlStreamReader>

#include <sstream>

namespace stallscope::test {
namespace {

using Texts = std::vector<std::string>;

Scenario imported(const std::string& text, const Texts& changes = {}) {
    return withOverrides(openBytes(text, "cluster.txt").scenario, changes);
}

/// "gpu0-leaf0 200", for each cable, with the rate that its faults leave.
Texts cablesOf(const Scenario& scenario) {
    const Fabric fabric = buildFabric(scenario.fabric);
    std::vector<double> health(fabric.links().size(), 1);
    for (const Impairment& impairment :
         impairmentsOf(placeFaults(fabric, scenario, RandomKey(0)), scenario)) {
        health[impairment.link] = impairment.health;
    }
    Texts cables;
    for (LinkId link = 0; link < fabric.links().size(); ++link) {
        cables.push_back(fabric.linkName(link) + " " +
                         std::to_string(std::lround(fabric.links()[link].rate.gbps * health[link])));
    }
    return cables;
}

std::string assumptionsOf(const Scenario& scenario) {
    return join(scenario.fabric.custom->assumptions, " ");
}

/// An ns-3 list of links at 100G, among hosts from 0 and then switches.
std::string linkList(int hosts, int switches, const std::vector<std::pair<int, int>>& links) {
    std::ostringstream text;
    text << hosts + switches << ' ' << switches << ' ' << links.size() << '\n';
    for (int id = hosts; id < hosts + switches; ++id) {
        text << id << ' ';
    }
    for (const auto& [one, other] : links) {
        text << '\n' << one << ' ' << other << " 100Gbps 1000ns 0";
    }
    return text.str();
}

/// Two pods of 16 hosts.
const std::string fatTree =
    "Nodes 32\nTiers 3\nPodsize 16\n"
    "Tier 0\nDownlink_speed_Gbps 100\nRadix_Down 4\nRadix_Up 4\nDownlink_Latency_ns 500\n"
    "Tier 1\nDownlink_speed_Gbps 100\nRadix_Down 4\nRadix_Up 4\nDownlink_Latency_ns 500\n"
    "Tier 2\nDownlink_speed_Gbps 100\nRadix_Down 2\nDownlink_Latency_ns 500\n";

/// One step without compute, headers or any latency but that of the wire.
Texts bareStep(const Texts& more) {
    Texts changes{"runs=1", "jobs.0.steps=1", "jobs.0.compute_ms=0", "transport.header_bytes=0",
                  "transport.message_overhead_us=0"};
    changes.insert(changes.end(), more.begin(), more.end());
    return changes;
}

double meanStepOf(const Scenario& scenario) {
    return runStudy(scenario)->jobs[0].meanStep.value;
}

} // namespace

class TopologiesTest : public QObject {
    Q_OBJECT

private slots:
    static void ibnetdiscoverGivesNodesRailsAndSpeeds() {
        const OpenedFile file = openBytes(smallIbnetdiscover, "folder/my fabric.out");
        QCOMPARE(file.format, FileFormat::Ibnetdiscover);
        QCOMPARE(file.scenario.name, "my fabric");
        QCOMPARE(
            cablesOf(file.scenario),
            (Texts{"gpu0-leaf0 200", "gpu1-leaf1 200", "gpu2-leaf0 200", "gpu3-leaf1 200", "gpu4-leaf1 100",
                   "leaf0-spine0 200", "leaf0-spine0#1 200", "leaf1-spine0 0", "leaf1-spine0#1 100"}));
        const Fabric fabric = buildFabric(file.scenario.fabric);
        QCOMPARE(fabric.givenName(3), "b");
        QCOMPARE(fabric.givenName(*fabric.findVertex("leaf0")), "leaf-9");
        QCOMPARE(fabric.vertices()[3].rail, 1U);
        QCOMPARE(file.scenario.jobs[0].gpus, 4);
        VERIFY_CONTAINS(assumptionsOf(file.scenario), "The host of 1 adapter is not named");
        VERIFY_CONTAINS(join(runStudy(file.scenario)->warnings, " "), "The host of 1 adapter is not named");
    }

    static void slurmTreesAreTakenAsNonBlocking() {
        const Scenario tree =
            imported("# racks\r\nswitchname = top SWITCHES=s[1-2] LinkSpeed=9\r\n"
                     "SwitchName=s2 Nodes=\"n[09-10]\"\r\nSwitchName=s1 \\\r\n Nodes=n08 # one\r\n");
        QCOMPARE(cablesOf(tree), (Texts{"gpu0-leaf0 400", "gpu1-leaf1 400", "gpu2-leaf1 400",
                                        "leaf0-spine0 400", "leaf1-spine0 400", "leaf1-spine0#1 400"}));
        QCOMPARE(tree.fabric.custom->nodes[1].name, "n09");
        QCOMPARE(expandHostList("r[1-2]n[8-10,03],x", 99).size(), 9U);
        QCOMPARE(join(expandHostList("r[1-2]n[9-10],,x", 99), " "), "r1n9 r1n10 r2n9 r2n10 x");
    }

    static void nodesThatAreCabledAlikeCanBeResized() {
        const std::string tree =
            "SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n3\nSwitchName=top Switches=a,b\n";
        const Scenario doubled = imported(tree, {"fabric.gpus_per_node=2"});
        QCOMPARE(doubled.fabric.gpus, 6);
        const Texts cables = cablesOf(doubled);
        QCOMPARE(cables.size(), 12U);
        QVERIFY(std::ranges::count(cables, "gpu3-leaf0 400") == 1 &&
                std::ranges::count(cables, "gpu4-leaf1 400") == 1);
        QVERIFY(parseScenario(scenarioToJson(doubled)) == doubled);
        QVERIFY(with(doubled, {"fabric.gpus_per_node=1"}) == imported(tree));
        VERIFY_CONTAINS(
            refusalOf([] { imported("SwitchName=a Nodes=n[1-2000]", {"fabric.gpus_per_node=128"}); }),
            "over the limits");
        VERIFY_CONTAINS(refusalOf([] { imported(smallIbnetdiscover, {"fabric.gpus_per_node=4"}); }),
                        "the custom fabric has 2");
    }

    static void simAiListsGiveServersAndNvLink() {
        const OpenedFile file =
            openBytes("7 2 2 1 8 H100\n4 5\n6\n0 4 2880Gbps 0.000025ms 0\n1 4 2880Gbps 0.000025ms 0\n"
                      "2 5 2880Gbps 0.000025ms 0\n3 5 2880Gbps 0.000025ms 0\n0 6 400Gbps 0.0005ms 0\n"
                      "1 6 400Gbps 0.0005ms 0\n2 6 400000000000 1.5us 0\n3 6 400Gbps 1500ns 0.01\nsome prose",
                      "x");
        const FabricSpec& fabric = file.scenario.fabric;
        QCOMPARE(fabric.gpusPerNode, 2);
        QCOMPARE(cablesOf(file.scenario),
                 (Texts{"gpu0-leaf0 400", "gpu1-leaf0 400", "gpu2-leaf0 400", "gpu3-leaf0 400"}));
        QCOMPARE(fabric.nominalScaleUpRate().gbps, 2880);
        const Fabric built = buildFabric(fabric);
        for (const LinkId link : {0, 1, 2, 3}) {
            VERIFY_NEAR(built.links()[link].latency.count(), link < 2 ? 0.5e-6 : 1.5e-6, 1e-9);
        }
        VERIFY_CONTAINS(assumptionsOf(file.scenario), "error rate of 1 link");
    }

    static void anImportedFatTreeSimulatesLikeTheGeneratedOne() {
        for (const std::string collective : {"all-reduce", "all-to-all"}) {
            const Scenario custom =
                imported(fatTree, {"runs=2", "routing.scheme=spray", "transport.protocol=selective-repeat",
                                   "jobs.0.collectives.0.kind=" + collective});
            const Scenario generated =
                withOverrides(custom, Texts{"fabric.topology=fat-tree", "fabric.nics_per_leaf=4",
                                            "fabric.leaves_per_pod=4"});
            QVERIFY(!generated.fabric.custom);
            QCOMPARE(cablesOf(custom).size(), cablesOf(generated).size());
            QCOMPARE(buildFabric(custom.fabric).vertices()[16].pod, 1U);
            VERIFY_NEAR(meanStepOf(custom), meanStepOf(generated), 1e-4);
        }
    }

    static void tiersSurviveOddCabling() {
        // Leaves 9 and 10 have four hosts each, and leaf 11 none. Spine 12 has a management host. Hosts 3 and
        // 4 are joined.
        const Scenario odd = imported(linkList(9, 5,
                                               {{0, 9},
                                                {1, 9},
                                                {2, 9},
                                                {3, 9},
                                                {4, 10},
                                                {5, 10},
                                                {6, 10},
                                                {7, 10},
                                                {8, 12},
                                                {9, 12},
                                                {9, 13},
                                                {10, 12},
                                                {10, 13},
                                                {11, 12},
                                                {11, 13},
                                                {3, 4}}));
        QCOMPARE(odd.fabric.custom->switches[0], (Texts{"switch 9", "switch 10", "switch 11"}));
        QCOMPARE(odd.fabric.custom->switches[1].size(), 2U);
        VERIFY_CONTAINS(assumptionsOf(odd), "1 cable stays within a tier or skips one");
        VERIFY_CONTAINS(assumptionsOf(odd), "1 link that loops back or joins two hosts");
        QVERIFY(meanStepOf(odd) > 0);
        const Scenario islands = imported(linkList(4, 2, {{0, 4}, {1, 5}, {2, 5}}));
        QCOMPARE(islands.jobs[0].gpus, 2);
        QCOMPARE(islands.fabric.custom->nodes[0].name, "host 1");
        QVERIFY(meanStepOf(islands) > 0);
    }

    static void bothEnginesUseBothPortsOfADualHomedNic() {
        // 100 MB over two ports of 100 Gb/s take 4 ms.
        const Scenario dual =
            imported(linkList(2, 2, {{0, 2}, {0, 3}, {1, 2}, {1, 3}}),
                     bareStep({"jobs.0.collectives.0.kind=shift", "jobs.0.collectives.0.bytes=100 MB"}));
        QCOMPARE(dual.fabric.planes, 2);
        const BothResults both = *simulateOnBothEngines(dual);
        VERIFY_NEAR(both.flow->jobs[0].meanStep.value, 4e-3, 0.005);
        VERIFY_NEAR(both.packet->jobs[0].meanStep.value, 4e-3, 0.005);
    }

    static void nodesOfUnevenSizeKeepTheirNvLink() {
        const Scenario uneven =
            parseScenario(R"({"fabric": {"custom": {"nodes": [{"gpus": 1}, {"gpus": "3"}], "leaves": ["l"],
            "links": ["gpu0-leaf0", "LEAF0-gpu1", "gpu2-leaf0", "gpu3-leaf0"]}}})");
        const auto operations = [&](const std::string& gpus) {
            return runStudy(withOverrides(uneven, bareStep({"jobs.0.gpu_ids=" + gpus})))
                ->jobs[0]
                .operationsPerStep;
        };
        QCOMPARE(operations("1,3"), 0);
        QVERIFY(operations("0,1") > 0);
    }

    static void linkSpeedScalesEveryLink() {
        // 1 GB over 100 Gb/s takes 80 ms.
        const Scenario slow =
            imported(smallIbnetdiscover, bareStep({"jobs.0.gpu_ids=0,4", "jobs.0.collectives.0.kind=shift",
                                                   "jobs.0.collectives.0.bytes=1 GB"}));
        VERIFY_NEAR(meanStepOf(slow), 0.08, 0.005);
        VERIFY_NEAR(meanStepOf(withOverrides(slow, Texts{"fabric.link_gbps=400"})), 0.04, 0.005);
    }

    static void aFaultInItIsDiagnosedAndALargeCheckIsCut() {
        const Scenario faulty =
            imported(fatTree, {"runs=2", "routing.scheme=spray", "transport.protocol=selective-repeat",
                               "faults.0.kind=degraded-link", "faults.0.at=gpu5-leaf1"});
        QCOMPARE(runStudy(faulty)->jobs[0].diagnosis->suspects.at(0).element, "gpu5-leaf1");
        const ScaleDown cut = scaleDownForPackets(faulty, Seconds{1e-6});
        QVERIFY(cut.scenario.fabric == faulty.fabric);
        VERIFY_CONTAINS(cut.statement(), "GPUs instead of 32");
    }

    static void aSavedFabricOpensWhole() {
        for (const std::string& text : {smallIbnetdiscover, fatTree}) {
            const Scenario scenario = imported(text, {"fabric.link_gbps=800"});
            QVERIFY(parseScenario(scenarioToJson(scenario)) == scenario);
        }
        QVERIFY(imported(smallIbnetdiscover) != imported(fatTree));
    }

    static void badInputIsRefusedByItsCause() {
        const std::string custom =
            R"({"fabric": {"custom": {"nodes": [{"gpus": 2}], "leaves": ["l"], "links": [)";
        const std::vector<std::pair<std::string, std::string>> mistakes{
            {"Dear all,", "the format is unknown"},
            {smallIbnetdiscover.substr(0, smallIbnetdiscover.find("Ca\t")),
             "line 7: the peer \"H-a1\" is not in the file"},
            {smallIbnetdiscover + smallIbnetdiscover, "listed twice"},
            {"SwitchName=a Switches=b", "line 1: no line defines the switch \"b\""},
            {"SwitchName=a Switches=b\nSwitchName=b Switches=a", "form a loop"},
            {"SwitchName=a Nodes=n[1-4", "do not match"},
            {"SwitchName=a Nodes=n[0-4294967295]", "over the limit"},
            {"SwitchName=a Nodes=n[1-999][1-999][1-999]", "over the limit"},
            {"SwitchName=a Node=n1", "\"Node=n1\" is unknown"},
            {"3 1 2\n2\n0 2 100Gbps 1us 0", "it has 1 but declares 2"},
            {"3 1 1\n2\n0 7 100Gbps 1us 0", "line 3: \"7\" is not a node"},
            {"3 1 1\n2\n0 2 0Gbps 1us 0", "0 Gb/s is not allowed"},
            {"4000000000 1 1\n2\n0 2 1Gbps 1us 0", "over the limits"},
            {"Nodes 30\nTiers 3\nPodsize 16" + fatTree.substr(fatTree.find("\nTier 0")),
             "30 is not a multiple of 16"},
            {fatTree + "Radix_Down 2", "set twice in Tier 2"},
            {"Nodes 4000000000\nTiers 2\nPodsize 1\nTier 0\nRadix_Down 4000000000\nRadix_Up "
             "1\nDownlink_speed_Gbps 1\nDownlink_Latency_ns 1\nTier 1\nRadix_Down 1",
             "over the limit"},
            {custom + R"("gpu2-leaf0"]}}})", "fabric.custom: links: number 1: the fabric has no \"gpu2\""},
            {custom + R"("gpu0-gpu1"]}}})", "must lead to a switch"},
            {custom + R"("gpu0-leaf0 x999999999"]}}})", "not a number of cables"},
            {custom + R"(]}, "gpus": 9}})", "fabric.gpus: 9 is not allowed, as the custom fabric has 2"},
            {custom + R"(]}, "topology": "fat-tree"}})", "must have the topology custom"},
            {R"({"fabric": {"topology": "custom"}})", "open or import a topology file"}};
        for (const auto& mistake : mistakes) {
            VERIFY_CONTAINS(refusalOf([&] { imported(mistake.first); }), mistake.second);
        }
        VERIFY_CONTAINS(refusalOf([] { scenarioToCode(imported(fatTree)); }), "does not fit into a code");
    }

    static void graphsHoldEveryVertexAndCable() {
        const Scenario scenario = imported(smallIbnetdiscover);
        std::ostringstream graphMl;
        writeFabricGraph(graphMl, scenario, GraphFormat::GraphMl);
        QXmlStreamReader xml(QByteArray::fromStdString(graphMl.str()));
        QStringList tokens;
        while (!xml.atEnd()) {
            tokens << (xml.readNext() == QXmlStreamReader::StartElement ? xml.name() : xml.text()).toString();
        }
        QVERIFY(!xml.hasError());
        QCOMPARE(tokens.count("node"), 8);
        QCOMPARE(tokens.count("edge"), 8);
        QVERIFY(tokens.join("").contains("spine <1>"));
        std::ostringstream dot;
        writeFabricGraph(dot, scenario, GraphFormat::Dot);
        QCOMPARE(QString::fromStdString(dot.str()).count("leaf0--spine0"), 2);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::TopologiesTest)
#include "topologies_test.moc"
