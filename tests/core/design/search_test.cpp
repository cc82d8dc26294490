#include "tests/support/checks.h"

#include "core/design/design_space.h"
#include "core/design/design_text.h"
#include "core/formats/design_json.h"
#include "core/scenario/json/scenario_json.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

DesignSearch searchOf(const Scenario& scenario, const Requirements& requirements,
                      DesignSearchOptions options = {.checksSensitivity = false}) {
    options.runs = 3;
    return searchDesigns(scenario, requirements, options).value_or(DesignSearch{});
}

/// Every GPU sends 256 MiB to the next leaf, and nothing else takes time.
Scenario shiftBetweenLeaves() {
    return withCollective(bareScenario({"fabric.gpus=512; fabric.parallel_cables=on"}), shiftBy(256));
}

const SensitivityCheck& checkOf(const DesignSearch& search, const std::string& key) {
    return search.checks.at(std::ranges::find(search.checks, key, &SensitivityCheck::key) -
                            search.checks.begin());
}

} // namespace

class SearchTest : public QObject {
    Q_OBJECT

private slots:
    static void findsWhatTryingEveryDesignFinds_data() {
        QTest::addColumn<QString>("preset");
        QTest::addColumn<QString>("settings");
        QTest::newRow("all-to-all") << "all-to-all"
                                    << "fabric.gpus=384";
        QTest::newRow("model") << "llama3-8b"
                               << "fabric.gpus=384; jobs.0.model.sharding=zero1";
        QTest::newRow("loss") << "all-reduce"
                              << "fabric.gpus=160; loss.rate=3e-10";
        QTest::newRow("scattered") << "shift"
                                   << "fabric.gpus=160; jobs.0.placement=random";
    }

    static void findsWhatTryingEveryDesignFinds() {
        QFETCH(QString, preset);
        QFETCH(QString, settings);
        const Scenario start = with(withPreset({}, findPreset(preset.toStdString())),
                                    {"loss.per=bit; loss.rate=1e-13", settings.toStdString()});
        const Requirements asked{.varied = {DesignVariable::Topology, DesignVariable::LeafOversubscription,
                                            DesignVariable::LinkSpeed, DesignVariable::Stack}};
        const DesignSearch bounded = searchOf(start, asked);
        const DesignSearch all =
            searchOf(start, asked, {.triesEverything = true, .checksSensitivity = false});
        QCOMPARE(all.designs.size(), all.candidates);
        QVERIFY(bounded.designs.size() < all.candidates);

        // Worked out here from the figures alone.
        double cheapest = HUGE_VAL;
        double lowest = HUGE_VAL;
        for (const RatedDesign& design : all.designs) {
            const double share = design.worst().share();
            cheapest = std::min(cheapest, 1 / share - 1 <= 0.03 ? design.bill.cost.value : HUGE_VAL);
            lowest = std::min(lowest, design.workloads[0].unitCost.value);
            QVERIFY2(std::ranges::any_of(bounded.designs,
                                         [&](const RatedDesign& own) {
                                             return own.bill.cost.value < design.bill.cost.value + 1 &&
                                                    own.worst().share() >= share - 0.01;
                                         }),
                     design.name.c_str());
        }
        QCOMPARE(bounded.designs.at(bounded.cheapest().value_or(-1)).bill.cost.value, cheapest);
        QCOMPARE(bounded.designs.at(findLowestCostOfWork(bounded.designs).value_or(-1))
                     .workloads[0]
                     .unitCost.value,
                 lowest);
    }

    static void theSlowdownIsTheOversubscription() {
        const DesignSearch search =
            searchOf(shiftBetweenLeaves(), {1.5, 0, {}, {DesignVariable::LeafOversubscription}},
                     {.triesEverything = true, .checksSensitivity = false});
        QCOMPARE(search.designs.size(), 4U);
        for (const RatedDesign& design : search.designs) {
            VERIFY_NEAR(1 + design.worst().slowdown().value, design.scenario.fabric.oversubscription, 2e-3);
        }
        const FabricSpec& chosen = search.designs.at(search.cheapest().value_or(-1)).scenario.fabric;
        QCOMPARE(chosen.oversubscription, 2.0);
        // 42 ports down and 21 up are the most that 64 hold.
        QCOMPARE(chosen.nicsPerLeaf, 42);
    }

    static void onlyWhatCanBeBuiltIsListed() {
        for (const char* settings : {"fabric.gpus=9000", "fabric.gpus=20000; fabric.gpu_type=gb200",
                                     "fabric.gpus=2048; fabric.sites=2"}) {
            const Scenario start = defaultsWith({settings});
            const std::vector<Design> designs = listDesigns(start, allDesignVariables());
            QVERIFY(designs.size() > 200);
            for (std::size_t index = 1; index < designs.size(); index += 7) {
                const Scenario design = designs[index].appliedTo(start);
                QVERIFY(!billOf(design).hasUnknownSwitch());
                QVERIFY(design.fabric.nicRate() <= start.fabric.gpu().fastestNicRate());
                QCOMPARE(design.fabric.gpus, start.fabric.gpus);
                if (index % 49 == 1) {
                    const Fabric built = buildFabric(design.fabric);
                    for (VertexId vertex = built.gpuCount(); vertex < built.vertices().size(); ++vertex) {
                        QVERIFY(std::ssize(built.linksAt(vertex)) <= chooseSwitches(design.fabric).radix);
                    }
                    QVERIFY(parseScenario(scenarioToJson(design)) == design);
                }
            }
        }
    }

    static void whatIsNotTickedStays() {
        const Scenario start =
            defaultsWith({"fabric.gpus=4096; fabric.topology=fat-tree; fabric.oversubscription=2"});
        QCOMPARE(listDesigns(start, {}).size(), 1U);
        for (const Design& design : listDesigns(start, {DesignVariable::Stack})) {
            QVERIFY(design.fabric == start.fabric);
        }
        for (const Design& design :
             listDesigns(start, {DesignVariable::Planes, DesignVariable::CoreOversubscription})) {
            QVERIFY(design.stack == nullptr && design.fabric.nicRate() == DataRate{400});
            QVERIFY(design.fabric.oversubscription == 2 && countTiers(design.fabric) == 3);
            QCOMPARE(billOf(design.appliedTo(start)).lines.front().part, Part::Tomahawk4);
        }
    }

    static void aDesignMustSuitEveryWorkload() {
        Scenario start = shiftBetweenLeaves();
        JobSpec far = asWorkload(start, 0);
        // One flow leaves each leaf, which a single uplink carries.
        start.jobs[0].collectives[0].distance = 1;
        const auto chosenRatio = [&](std::vector<JobSpec> more) {
            const DesignSearch search =
                searchOf(start, {0.03, 0, std::move(more), {DesignVariable::LeafOversubscription}});
            return search.designs.at(search.cheapest().value_or(-1)).scenario.fabric.oversubscription;
        };
        QCOMPARE(chosenRatio({}), 7.0);
        QCOMPARE(chosenRatio({far}), 1.0);
    }

    static void scatteringOverturnsAChoiceThatRestsOnLocality() {
        Scenario start = shiftBetweenLeaves();
        start.jobs[0].collectives[0].distance = 1;
        const DesignSearch search = searchOf(start, {.varied = {DesignVariable::LeafOversubscription}}, {});
        QVERIFY(search.isComplete());
        QVERIFY(checkOf(search, "switches-half").holds && checkOf(search, "transceivers-twice").holds);
        for (const char* key : {"scattered", "tenant"}) {
            // About nine in ten flows then leave their leaf.
            const SensitivityCheck& check = checkOf(search, key);
            QVERIFY(!check.holds && check.slowdown > 4);
            VERIFY_CONTAINS(check.instead, "1:1");
            QVERIFY(check.extraCost.value > 0);
        }
    }

    static void theScenariosOtherJobIsChecked() {
        Scenario start = with(shiftBetweenLeaves(), {"jobs.0.gpus=256; jobs.0.collectives.0.distance=1"});
        start.jobs.push_back(start.jobs[0]);
        start.jobs[1].collectives[0].distance = 128;
        const DesignSearch search = searchOf(start, {.varied = {DesignVariable::LeafOversubscription}}, {});
        QVERIFY(!checkOf(search, "job1").holds);
        VERIFY_CONTAINS(checkOf(search, "job1").instead, "1:1");
    }

    static void otherPricesCanChangeTheChoice() {
        // One Tomahawk 5 holds all 128 GPUs. Two tiers of Tomahawk 4, which is free here, need 256
        // transceivers for $169,000.
        const Scenario start =
            with(shiftBetweenLeaves(),
                 {"fabric.gpus=128; jobs.0.collectives.0.distance=64",
                  "prices.copper_reach_m=10; prices.tomahawk4=0", "prices.tomahawk5=$150000"});
        const DesignSearch search =
            searchOf(start, {.varied = {DesignVariable::Switch, DesignVariable::Tiers}}, {});
        VERIFY_CONTAINS(search.designs.at(search.cheapest().value_or(-1)).name, "1 tier, Tomahawk 5");
        QVERIFY(checkOf(search, "switches-half").holds);
        VERIFY_CONTAINS(checkOf(search, "switches-twice").instead, "Tomahawk 4");
        QVERIFY(checkOf(search, "switches-twice").extraCost.value < 0);
    }

    static void noDesignWithinTheTargetIsAnAnswer() {
        const DesignSearch search =
            searchOf(defaultsWith({"fabric.gpus=64"}), {.varied = {DesignVariable::Stack}}, {});
        QVERIFY(search.isComplete() && !search.cheapest() && search.checks.empty());
        VERIFY_CONTAINS(describeCheapest(search), "No design is within 3%");
        VERIFY_CONTAINS(describeCheapest(search), "Loss is the cause");
    }

    static void designsWithinTheNoiseTie() {
        const Scenario any;
        const std::array ideal{Delivery{.rates = {1, 1, 1, 1}}};
        const auto rated = [&](std::vector<double> rates) {
            return RatedDesign(any, "", std::array{Delivery{.rates = std::move(rates)}}, ideal);
        };
        const RatedDesign noisy = rated({0.90, 0.96, 0.92, 0.98});
        // A mean of 0.005 with a deviation of 0.024, against 0.005 in every run.
        QVERIFY(tieInThroughput(noisy, rated({0.93, 0.94, 0.94, 0.97})));
        QVERIFY(!tieInThroughput(noisy, rated({0.905, 0.965, 0.925, 0.985})));
        QVERIFY(tieInThroughput(noisy, rated({0.9005, 0.9605, 0.9205, 0.9805})));
        QVERIFY(noisy.isNear(0.03) && !noisy.meets(0.03) && !noisy.isNear(0.2));
    }

    static void aRateIsThatOfTheWholeStudy() {
        const Scenario scenario =
            with(withPreset({}, findPreset("llama3-8b")), {"runs=4; loss.rate=0; routing.scheme=adaptive"});
        const JobResult job = firstJob(scenario);
        const double tokens = static_cast<double>(job.training->model.tokens.value_or(0));
        VERIFY_NEAR(measureDelivery({"", scenario}, 4, {}).meanRate(),
                    tokens / job.throughput().value_or(Throughput{}).daysToTrain / 86400, 1e-4);
    }

    static void oversubscriptionIsNoCureForAFailedPlane() {
        const Scenario planes =
            with(withPreset({}, findPreset("llama3-8b")),
                 {"loss.rate=0; routing.scheme=adaptive; fabric.planes=2; fabric.nics_per_leaf=8",
                  "fabric.gpus_per_node=2; reliability.link_failures_per_year=5"});
        const auto goodputAt = [&](const std::string& ratio) {
            return measureDelivery({"", with(planes, {"fabric.oversubscription=" + ratio})}, 1, {});
        };
        QVERIFY(goodputAt("8").meanRate() <= goodputAt("1").meanRate());
        QVERIFY(goodputAt("4").goodput < 0.99);
    }

    static void threadsChangeNothingAndAStopGivesNothing() {
        const Scenario start = defaultsWith({"fabric.gpus=96; loss.rate=0"});
        const Requirements asked{.varied = {DesignVariable::Topology, DesignVariable::Stack,
                                            DesignVariable::LeafOversubscription}};
        QCOMPARE(designSearchToJson(searchOf(start, asked, {.threads = 1})),
                 designSearchToJson(searchOf(start, asked, {.threads = 3})));
        std::stop_source stop;
        int reports = 0;
        const auto halt = [&](const DesignSearch& /*search*/) {
            ++reports;
            stop.request_stop();
        };
        QVERIFY(!searchDesigns(start, asked, {.onProgress = halt}, stop.get_token()));
        QCOMPARE(reports, 1);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::SearchTest)
#include "search_test.moc"
