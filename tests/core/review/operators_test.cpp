#include "tests/support/checks.h"

#include "core/formats/trade_off_json.h"
#include "core/review/remedies.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

/// Each of 32 GPUs sends one packet to the next leaf, after 50 ms of compute.
Scenario onePacketEach(const std::string& overrides = {}) {
    return withCollective(
        bareScenario({"fabric.gpus=32; fabric.nics_per_leaf=8; jobs.0.compute_ms=50; jobs.0.steps=100",
                      "transport.timeout_us=100 ms; loss.per=packet", overrides}),
        shiftBy(8, Bytes{4096}));
}

const StackCurve& curveNamed(const LossCurves& all, std::string_view name) {
    return *std::ranges::find(all.curves, name, &StackCurve::name);
}

double budgetOn(const LossCurves& all, std::string_view name) {
    return curveNamed(all, name).budget.rate.value_or(Probability{-1}).value;
}

OperatorSetting adviceOn(const Scenario& scenario, std::string_view key) {
    const std::vector<OperatorSetting> all =
        adviseOperator(scenario, 0).value_or(std::vector<OperatorSetting>());
    return *std::ranges::find(all, key, &OperatorSetting::key);
}

} // namespace

class OperatorsTest : public QObject {
    Q_OBJECT

private slots:
    static void eachStackCrossesTheTargetWhereItsLossesCostThatMuch() {
        const LossCurves all = findLossCurves(onePacketEach("loss.rate=1e-5"), 0).value_or(LossCurves{});
        VERIFY_NEAR(all.target, 1 / 1.01, 1e-6);
        // 32 p × the timeout is 1% of 50 ms. TCP's is 200 ms, and link retry loses a packet only four times
        // in a row.
        const double timedOut = 0.01 * 50 / 100 / 32;
        VERIFY_NEAR(budgetOn(all, "roce"), timedOut, 0.04);
        VERIFY_NEAR(budgetOn(all, "mrc"), timedOut, 0.04);
        VERIFY_NEAR(budgetOn(all, "tcp"), timedOut / 2, 0.04);
        VERIFY_NEAR(budgetOn(all, "infiniband"), std::pow(timedOut, 0.25), 0.04);
        VERIFY_NEAR(1 / all.own.goodput - 1, 32 * 1e-5 * 2, 0.02);
        for (const GoodputAt& point : curveNamed(all, "roce").points) {
            VERIFY_NEAR(point.goodput, 1 / (1 + 2 * -std::expm1(-32 * point.rate)), 0.003);
        }
        QVERIFY(curveNamed(all, "roce").points.back().goodput < all.floor());
        QVERIFY(curveNamed(all, "").isOwn);
        VERIFY_CONTAINS(all.sentence(), "with changes and a fixed timeout of 100 ms");
    }

    static void theCurvesDoNotDependOnTheThreads() {
        const auto jsonOn = [](int threads) {
            return curvesToJson(
                findLossCurves(onePacketEach(), 0, {.runs = 2, .threads = threads}).value_or(LossCurves{}),
                0);
        };
        QCOMPARE(jsonOn(3), jsonOn(1));
    }

    static void aBudgetStatesItsStackAndTimer() {
        const Scenario scenario =
            withPreset(with(onePacketEach(), {"transport.backoff=on"}), findPreset("mrc"));
        VERIFY_CONTAINS(findLossBudget(scenario, 0, {}, {.runs = 2}).value_or(LossBudget{}).sentence(),
                        "This assumes MRC and a timeout of 100 ms that backs off to 4.3 s.");
    }

    static void theAdvisedTimeoutIsTheLowestThatOutlastsAFlap() {
        // 7 × 4.096 µs × 2^n is 1.88 s at 16, 3.76 s at 17, and 30.06 s at 20.
        QCOMPARE(adviceOn(onePacketEach(), "nccl_ib_timeout").value, 17);
        QCOMPARE(adviceOn(onePacketEach("reliability.flap_s=30"), "nccl_ib_timeout").value, 20);
        QCOMPARE(adviceOn(onePacketEach("transport.timeout_us=67108.864"), "nccl_ib_timeout").now,
                 "14 (67.1 ms)");
        QCOMPARE(adviceOn(onePacketEach("transport.retries=100"), "nccl_ib_retry_cnt").value, 7);
    }

    static void queuePairsAreAdvisedOnlyAgainstCollisions() {
        const Scenario large = withCollective(onePacketEach("jobs.0.compute_ms=0"), shiftBy(8));
        QCOMPARE(adviceOn(large, "queue_pairs").value, 1);
        QCOMPARE(adviceOn(with(large, {"routing.scheme=ecmp"}), "queue_pairs").value, 16);
    }

    static void aLinkIsDrainedWhereItsErrorsCostAsMuchAsItsAbsence() {
        const OperatorSetting rare = adviceOn(onePacketEach(), "drain_ber_after_fec");
        // Here draining is free, so the floor of 0.1% counts: two packets cross the link, and each loss costs
        // two steps.
        VERIFY_NEAR(rare.value.value_or(0), 0.001 / 2 / 2 / (4096 * 8), 0.15);
        // Without one of its eight uplinks, a busy leaf takes 8/7 as long.
        VERIFY_CONTAINS(
            adviceOn(withCollective(onePacketEach("jobs.0.compute_ms=0"), shiftBy(8)), "drain_ber_after_fec")
                .reason,
            "by 14%");
        QCOMPARE(adviceOn(onePacketEach("fabric.nics_per_leaf=32"), "drain_ber_after_fec").advised, "never");
    }

    static void remediesCoverTheMechanisms() {
        const Scenario scenario = defaultsWith({"jobs.0.workload=model; loss.per=bit; loss.rate=1e-12"});
        const std::vector<Remedy> remedies = listRemedies(scenario, buildFabric(scenario.fabric), 0, false);
        const auto named = [&](std::string_view title) {
            const auto found = std::ranges::find(remedies, title, &Remedy::title);
            return found == remedies.end() ? scenario : found->scenario;
        };
        QVERIFY(named("Link retry").transport.linkRetry);
        QCOMPARE(describeStack(named("Ultra Ethernet")), "Ultra Ethernet");
        QCOMPARE(named("Flowlets").routing.scheme, RoutingScheme::Flowlet);
        QCOMPARE(named("A second plane, 2 × 200G").fabric.planes, 2);
        QCOMPARE(named("A second plane, 2 × 200G").fabric.nicRate().gbps, scenario.fabric.nicRate().gbps);
        VERIFY_NEAR(named("Optics 10 times as reliable").reliability.linkFlapsPerYear, 0.02, 1e-9);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::OperatorsTest)
#include "operators_test.moc"
