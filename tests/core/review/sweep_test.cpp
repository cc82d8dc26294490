#include "core/scenario/jobs.h"
#include "tests/support/checks.h"

#include "core/formats/shard_file.h"
#include "core/formats/sweep_csv.h"
#include "tests/support/scenarios.h"

#include <set>

namespace stallscope::test {
namespace {

std::vector<Value> sweptValues(std::string_view key, std::string_view text) {
    return readSweepAxis(findSetting(key), text, {}).values;
}

SweepPlan planOver(const Scenario& scenario, const std::vector<std::pair<std::string, std::string>>& axes) {
    SweepPlan plan{.scenario = scenario, .runs = 3};
    for (const auto& [key, values] : axes) {
        plan.axes.push_back(readSweepAxis(findSetting(key), values, scenario));
    }
    return plan;
}

Sweep simulatedInFull(const SweepPlan& plan, int threads = 0) {
    Sweep sweep(plan);
    simulateSweep(
        plan, sweep.pending(),
        [&](std::size_t index, SweepPoint point) { sweep.points[index] = std::move(point); }, threads);
    return sweep;
}

SweepReading readingIn(const Sweep& sweep, std::size_t point, std::string_view figure) {
    return sweep.points[point]
        .value_or(SweepPoint{})
        .figures[sweepFigureIndex(figure)]
        .value_or(SweepReading{-1});
}

} // namespace

class SweepTest : public QObject {
    Q_OBJECT

private slots:
    static void readsListsAndRanges() {
        QCOMPARE(sweptValues("fabric.gpus", "8..4,096@4"), (std::vector<Value>{8.0, 64.0, 512.0, 4096.0}));
        QCOMPARE(sweptValues("loss.rate", "1e-6 .. 0.1% @ 4"), (std::vector<Value>{1e-6, 1e-5, 1e-4, 1e-3}));
        QCOMPARE(sweptValues("jobs.0.overlap", "0..1@6"), (std::vector<Value>{0.0, 0.2, 0.4, 0.6, 0.8, 1.0}));
        QCOMPARE(sweptValues("routing.qps", "1..3"), (std::vector<Value>{1.0, 2.0, 3.0}));
        QCOMPARE(sweptValues("fabric.gpus", "1,024; 16"), (std::vector<Value>{1024.0, 16.0}));
        QCOMPARE(sweptValues("fabric.spines", "auto,4"), (std::vector<Value>{Automatic{}, 4.0}));
        QCOMPARE(sweptValues("transport.pfc", ""), (std::vector<Value>{false, true}));
        QCOMPARE(sweptValues("routing.scheme", "").size(), 5U);
        QCOMPARE(sweptValues("fabric.gpus", "").size() * sweptValues("loss.rate", "").size(), 400U);
    }

    static void everyParameterHasUsualValuesThatAreAllowed() {
        const Scenario scenario = defaultsWith({"faults.0.kind=slow-gpu"});
        for (const Parameter& parameter : parameters()) {
            if (parameter.kind != ValueKind::Text && parameter.kind != ValueKind::GpuList) {
                const SweepAxis axis = readSweepAxis({&parameter}, "", scenario);
                QVERIFY2(axis.values.size() > 1, parameter.key.data());
                QVERIFY(parameter.kind == ValueKind::Choice || std::ranges::is_sorted(axis.values));
                for (const Value& value : axis.values) {
                    QCOMPARE(refusalOf([&] { axis.setting.check(value); }), "");
                }
            }
        }
    }

    static void refusesBadValuesByName() {
        for (const auto& bad :
             std::vector<std::array<std::string, 3>>{{"fabric.gpus", "8,4,096", "ambiguous"},
                                                     {"fabric.gpus", "64..8", "lower number first"},
                                                     {"fabric.gpus", "8..64@1", "after @"},
                                                     {"fabric.gpus", "0..64", "not allowed"},
                                                     {"fabric.gpus", "8,8", "twice"},
                                                     {"fabric.gpus", ",", "no value"},
                                                     {"jobs.1.steps", "1,2", "no such job"}}) {
            const auto sweep = [&] { sweptValues(bad[0], bad[1]); };
            VERIFY_CONTAINS(refusalOf(sweep), bad[0]);
            VERIFY_CONTAINS(refusalOf(sweep), bad[2]);
        }
    }

    static void pointsFollowTheClosedForms() {
        const Scenario shift = withCollective(bareScenario({"fabric.gpus=64"}), shiftBy(1));
        const Sweep sweep =
            simulatedInFull(planOver(shift, {{"fabric.gpus", "16,64"}, {"loss.rate", "0,1%"}}));
        VERIFY_NEAR(readingIn(sweep, 1, "step_mean_us").value, 1e6 * 0x1p28 / lineRate, 1e-3);
        QCOMPARE(readingIn(sweep, 1, "stall_probability").value, 0.0);
        VERIFY_NEAR(readingIn(sweep, 2, "stall_probability").value, 1 - std::pow(0.99, 16), 1e-6);
        VERIFY_NEAR(readingIn(sweep, 3, "stall_probability").value, 1 - std::pow(0.99, 64), 1e-6);
    }

    static void jobsScaleAndAPointThatCannotRunEndsNothing() {
        const Scenario half = defaultsWith({"jobs.0.gpus=128"});
        const SweepPlan scaled = planOver(half, {{"fabric.gpus", "32"}});
        QCOMPARE(jobSizes(scaled.scenarioWith(scaled.valuesAt(0))).at(0), 16);

        const Sweep sweep =
            simulatedInFull(planOver(half, {{"jobs.0.gpus", "64,16"}, {"fabric.gpus", "32"}}));
        QVERIFY(sweep.pending().empty());
        VERIFY_CONTAINS(sweepToCsv(sweep), "\n64,32,,,,");
        VERIFY_CONTAINS(sweepToCsv(sweep), "jobs.0.gpus: 64 is more than the 32 of fabric.gpus");
        QVERIFY(readingIn(sweep, 1, "jct_s").value > 0);
    }

    static void fillsInCoarseToFine() {
        const std::vector<std::size_t> order =
            Sweep(planOver({}, {{"routing.qps", "1,2,3,4,5"}, {"seed", "1,2,3"}})).pending();
        QCOMPARE(std::vector(order.begin(), order.begin() + 9),
                 (std::vector<std::size_t>{0, 4, 10, 14, 2, 5, 7, 9, 12}));
        QCOMPARE(std::set(order.begin(), order.end()).size(), 15U);
    }

    static void threadsChangeNothingAndOneRunHasNoInterval() {
        SweepPlan plan = planOver({}, {{"fabric.gpus", "16,64,100"}});
        QCOMPARE(sweepToJson(simulatedInFull(plan, 1)), sweepToJson(simulatedInFull(plan, 7)));
        QVERIFY(readingIn(simulatedInFull(plan), 1, "jct_s").interval);
        plan.runs = 1;
        QVERIFY(!readingIn(simulatedInFull(plan), 1, "jct_s").interval);
    }

    static void warnsOfAParameterThatChangesNothing() {
        VERIFY_CONTAINS(planOver({}, {{"routing.flowlet_gap_us", ""}}).warnings().at(0),
                        "routing.flowlet_gap_us");
        QVERIFY(planOver({}, {{"routing.flowlet_gap_us", ""}, {"routing.scheme", ""}}).warnings().empty());
    }

    static void textIsNoFormula() {
        VERIFY_CONTAINS(
            sweepToCsv(simulatedInFull(planOver(bareScenario({"fabric.gpus=2"}), {{"name", "=1+1"}}))),
            "\n'=1+1,");
    }

    static void shardsGetEvenAndScatteredShares() {
        const std::vector<std::size_t> owners = dealPoints(400, 20);
        std::set<std::size_t> ofLastRow;
        std::set<std::size_t> ofLastColumn;
        for (std::size_t at = 0; at < 20; ++at) {
            QCOMPARE(std::ranges::count(owners, at + 1), 20);
            ofLastRow.insert(owners[380 + at]);
            ofLastColumn.insert(owners[20 * at + 19]);
        }
        QVERIFY(ofLastRow.size() >= 10 && ofLastColumn.size() >= 10);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::SweepTest)
#include "sweep_test.moc"
