#include "tests/support/checks.h"

#include "core/cost/bill.h"
#include "core/formats/bill_formats.h"
#include "core/imports/opened_file.h"
#include "core/review/comparison.h"
#include "core/scenario/json/scenario_json.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

double countIn(const Bill& bill, Part part) {
    double count = 0;
    for (const BillLine& line : bill.lines) {
        count += line.part == part ? line.count : 0;
    }
    return count;
}

Bill billWith(const std::string& settings) {
    return billOf(defaultsWith({settings}));
}

const std::string threeTiersOf800 =
    "fabric.topology=rail-optimized; fabric.link_gbps=800; fabric.planes=1; fabric.switch_radix=64;";

} // namespace

class BillTest : public QObject {
    Q_OBJECT

private slots:
    static void aLeafSpineIsPricedPartByPart() {
        // 8 leaves and 4 spines. The 32 GPUs of a leaf are one rack, so copper reaches them. 0.25 µs is 51 m.
        const Bill bill = billWith("");
        const double cost = 12 * 69'760 + 256 * 1'499 + 256 * 186 + 512 * 659 + 256 * 51;
        const double watts = 12 * 747 + 256 * 24.9 + 512 * 8;
        VERIFY_NEAR(bill.cost.value, cost, 1e-12);
        VERIFY_NEAR(bill.power.value, watts, 1e-12);
        VERIFY_NEAR(bill.perYear.value, cost / 5 + watts / 1000 * 8766 * 0.1, 1e-12);
        QVERIFY(bill.notes.empty());
    }

    /// arXiv 2605.04333: two tiers of 8 × 100G take 2/3 of the optics and 3/5 of the switches of three tiers.
    static void planesByBreakoutShareTheirTransceivers() {
        const Bill three = billWith(threeTiersOf800 + "fabric.gpus=65536");
        const Bill two = billWith("fabric.topology=rail-optimized; fabric.gpus=65536; fabric.link_gbps=100; "
                                  "fabric.planes=8; fabric.switch_radix=512");
        QCOMPARE(countIn(three, Part::Transceiver800), 6 * 65536.0);
        QCOMPARE(countIn(two, Part::Transceiver800), 4 * 65536.0);
        QCOMPARE(two.countOf(PartKind::Transceiver), 4 * 65536.0);
        QCOMPARE(5 * countIn(two, Part::Tomahawk5), 3 * countIn(three, Part::Tomahawk5));
        QCOMPARE(countIn(two, Part::Nic800), 65536.0);
    }

    static void aComparisonCountsTransceiversAndNotLanes() {
        const Scenario a = defaultsWith({threeTiersOf800, "fabric.gpus=4096; runs=1"});
        const Scenario b = with(a, {"fabric.link_gbps=400; fabric.planes=2; fabric.switch_radix=128"});
        VERIFY_CONTAINS(compareResults(*runStudy(a), *runStudy(b)).verdict,
                        "less, with 128 fewer switches and 8,192 fewer transceivers.");
    }

    static void copperGoesOnlyWhereItReaches() {
        QCOMPARE(billWith("fabric.topology=rail-optimized").countOf(PartKind::Copper), 0.0);
        QCOMPARE(billWith("prices.copper_reach_m=1").countOf(PartKind::Copper), 0.0);
        // Four racks of 8 GPUs put the farthest 1.4 m + 2 × 0.6 m away.
        QCOMPARE(billWith("prices.gpus_per_rack=8").countOf(PartKind::Copper), 0.0);
        QCOMPARE(billWith("prices.gpus_per_rack=8; prices.copper_reach_m=2.6").countOf(PartKind::Copper),
                 256.0);
        // One 800G cage serves two NICs.
        QCOMPARE(countIn(billWith("fabric.switch_radix=128"), Part::CopperSplitter), 128.0);
    }

    static void sitesAreJoinedByCoherentOptics() {
        const std::string sites = "fabric.gpus=1024; fabric.sites=2; fabric.site_gbps=3200;";
        QCOMPARE(countIn(billWith(sites + "fabric.site_distance_km=40"), Part::Coherent400),
                 2 * 3200.0 / 400);
        QCOMPARE(countIn(billWith(sites + "fabric.site_distance_km=1"), Part::Coherent400), 0.0);
    }

    static void aStackHasItsOwnSwitches() {
        QCOMPARE(countIn(billOf(withPreset({}, findPreset("infiniband"))), Part::Quantum2), 12.0);
        QCOMPARE(countIn(billOf(withPreset({}, findPreset("spectrum-x"))), Part::Spectrum4), 12.0);
        QCOMPARE(countIn(billWith("routing.scheme=adaptive"), Part::Tomahawk4), 12.0);
    }

    static void aSwitchThatNobodySellsIsPricedByCapacityAndNamed() {
        const Bill bill = billWith("fabric.switch_radix=512; fabric.nics_per_leaf=256");
        QVERIFY(bill.hasUnknownSwitch());
        QCOMPARE(bill.costOf(PartKind::Switch).value, 2 * 179'200.0);
        VERIFY_CONTAINS(bill.notes.at(0), "512 ports of 400G");
    }

    static void theBillHasTheFabricsSwitchesAndLinks() {
        for (const char* topology : {"leaf-spine", "fat-tree", "rail-optimized", "rail-only"}) {
            for (const char* gpus : {"1", "100", "3000"}) {
                const Scenario scenario = defaultsWith({std::string("fabric.topology=") + topology,
                                                        std::string("fabric.gpus=") + gpus,
                                                        "fabric.oversubscription=2; fabric.switch_radix=64"});
                const Inventory built = takeInventory(buildFabric(scenario.fabric));
                const Bill bill = billOf(scenario);
                QCOMPARE(bill.countOf(PartKind::Switch), static_cast<double>(built.switches()));
                if (countIn(bill, Part::Tomahawk4) == built.switches()) {
                    QCOMPARE(bill.countOf(PartKind::Transceiver) / 2 + bill.countOf(PartKind::Copper),
                             static_cast<double>(built.cables));
                }
            }
        }
    }

    static void anImportedFabricIsPricedFromItsCables() {
        // Two hosts 1 m from their leaves, which are 100 m from a spine.
        const Bill bill =
            billOf(readBytes("5 3 4\n2 3 4\n0 2 100Gbps 0.000005ms 0\n1 3 100Gbps 0.000005ms 0\n"
                             "2 4 400Gbps 0.00049ms 0\n3 4 400Gbps 0.00049ms 0\n",
                             "links.txt")
                       .scenario);
        QCOMPARE(countIn(bill, Part::Tomahawk4), 3.0);
        QCOMPARE(countIn(bill, Part::Nic100), 2.0);
        QCOMPARE(countIn(bill, Part::Copper), 2.0);
        QCOMPARE(countIn(bill, Part::Transceiver400), 4.0);
        QCOMPARE(countIn(bill, Part::Fibre), 200.0);
    }

    static void anEditedPriceIsSavedAndLosesItsSource() {
        const Scenario edited = parseScenario(scenarioToJson(defaultsWith({"prices.tomahawk4=$20000"})));
        const std::vector<std::string_view> titles{"part", "item", "use", "count", "unit_price", "cost"};
        const std::string csv = billToCsv(billOf(edited));
        QVERIFY(std::ranges::equal(std::span(titles), split(csv.substr(0, csv.find(",unit_power")), ',')));
        VERIFY_CONTAINS(billToCsv(billOf(edited)),
                        "\ntomahawk4,Tomahawk 4,Leaves,8,20000,160000,747,5976,Edited,\"Assumed");
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::BillTest)
#include "bill_test.moc"
