#include "tests/support/checks.h"

#include "core/review/comparison.h"
#include "core/study/analysis/explanation.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

Comparison comparisonOf(const Scenario& a, const Overrides& changes, std::size_t job = 0) {
    return compareResults(*runStudy(a), *runStudy(with(a, changes)), job);
}

std::string differencesAsText(const Scenario& a, const Scenario& b) {
    std::string text;
    for (const InputDifference& input : listDifferences(a, b)) {
        text += input.key + "|" + input.label + "|" + input.a + "|" + input.b + "\n";
    }
    return text;
}

PairedDifference pairsOf(const Comparison& comparison) {
    return comparison.paired.value_or(PairedDifference{});
}

} // namespace

class ComparisonTest : public QObject {
    Q_OBJECT

private slots:
    static void listsOnlyTheInputsThatDiffer() {
        QCOMPARE(differencesAsText(
                     {}, defaultsWith({"name=B; fabric.gpus=4096; jobs.0.collectives.0.bytes=512 MiB"})),
                 "fabric.gpus|GPUs|256|4,096\njobs.0.collectives.0.bytes|Size|1 GiB|512 MiB\n");
        // Neither routes by flowlets.
        QCOMPARE(differencesAsText({}, defaultsWith({"routing.flowlet_gap_us=5"})), "");
    }

    static void aRemovedFaultDoesNotShiftTheOthers() {
        const Scenario a = defaultsWith({"faults.0.at=gpu1; faults.1.at=gpu2; faults.2.kind=link-down"});
        Scenario b = a;
        b.faults.erase(b.faults.begin());
        QCOMPARE(differencesAsText(a, b), "faults.0|Fault 1|Slow GPU at gpu1|none\n");
        QCOMPARE(differencesAsText(b, a), "faults.0|Fault 1|none|Slow GPU at gpu1\n");
    }

    static void anUnusualFirstRunIsPointedOut() {
        JobResult job;
        job.meanJct.value = 4;
        job.timeByRun = {Seconds{5}, Seconds{3}};
        QCOMPARE(howFirstRunStandsOut(job), "That run is 25% longer than the mean.");
        job.timeByRun = {Seconds{4.1}, Seconds{3.9}};
        QCOMPARE(howFirstRunStandsOut(job), "");
    }

    static void computeSetsNoPaceBesideALongerCollective() {
        // 500 MB at 50 GB/s take 10 ms.
        const Scenario scenario =
            withCollective(bareScenario({"fabric.gpus=8; jobs.0.overlap=1"}), shiftBy(1, Bytes{500'000'000}));
        QCOMPARE(explain(*runStudy(with(scenario, {"jobs.0.compute_ms=8"})), 0).paceSetter, "Collectives");
        QCOMPARE(explain(*runStudy(with(scenario, {"jobs.0.compute_ms=12"})), 0).paceSetter, "Compute");
    }

    static void jobsPairUpByName() {
        const Scenario a = defaultsWith({"jobs.0.name=first; jobs.1.name=second"});
        Scenario b = with(a, {"jobs.1.steps=5"});
        b.jobs.erase(b.jobs.begin());
        QCOMPARE(findJobInA(a, b, 0), std::optional<std::size_t>(1));
        QCOMPARE(findJobInA(b, a, 0), std::nullopt);
        QCOMPARE(differencesAsText(a, b), "jobs.0|Job 1|first, 128 GPUs|none\njobs.0.steps|Steps|1,000|5\n");
        Scenario swapped = a;
        std::swap(swapped.jobs[0], swapped.jobs[1]);
        QCOMPARE(differencesAsText(a, swapped), "jobs|Job order|1, 2|2, 1\n");
    }

    static void twiceTheBandwidthHalvesAShift() {
        const Scenario a = withCollective(bareScenario({"fabric.gpus=64"}), shiftBy(32));
        const Comparison comparison = comparisonOf(a, {"fabric.link_gbps=800"});
        VERIFY_NEAR(pairsOf(comparison).difference.value, -0x1p28 / lineRate / 2, 1e-3);
        QCOMPARE(comparison.better, Better::B);
        VERIFY_CONTAINS(comparison.verdict, "50% shorter");
    }

    static void theIntervalIsStudentsOverThePairsThatFinish() {
        const JobResult a{.timeByRun = {Seconds{10}, Seconds{20}, std::nullopt, Seconds{30}, Seconds{7}}};
        const JobResult b{.timeByRun = {Seconds{11}, Seconds{22}, Seconds{5}, Seconds{33}}};
        const PairedDifference paired = pairUp(a, b).value_or(PairedDifference{});
        // Differences of 1, 2 and 3, and t(0.975, 2) = 4.3027.
        QCOMPARE(paired.pairs, 3);
        VERIFY_NEAR(paired.difference.high, 2 + 4.3027 / std::sqrt(3), 1e-4);
        QVERIFY(!paired.isClear());
    }

    static void oneSeedNarrowsTheIntervalAndTwoAreMentioned() {
        const Scenario a = defaultsWith({"runs=60; fabric.gpus=128; loss.rate=0"});
        const Comparison same = comparisonOf(a, {"jobs.0.compute_ms=20.1"});
        const Comparison apart = comparisonOf(a, {"jobs.0.compute_ms=20.1; seed=2"});
        const auto width = [](const Comparison& one) {
            return pairsOf(one).difference.high - pairsOf(one).difference.low;
        };
        QVERIFY(width(same) * 10 < width(apart));
        QCOMPARE(same.better, Better::A);
        QVERIFY(same.notes.empty());
        VERIFY_CONTAINS(apart.notes.at(0), "seeds differ");
    }

    static void countsSwitchesAndCables() {
        // Eight leaves lose 16 uplinks each, and with them two spines of 64 ports.
        const Comparison comparison = comparisonOf(defaultsWith({"runs=2"}), {"fabric.oversubscription=2"});
        VERIFY_CONTAINS(comparison.verdict, "2 fewer switches and 256 fewer transceivers");
    }

    static void failuresOutweighTime() {
        const Comparison comparison =
            comparisonOf(defaultsWith({"runs=5; transport.backoff=off"}), {"transport.retries=0"});
        QCOMPARE(comparison.better, Better::A);
        QVERIFY(!comparison.paired);
        VERIFY_CONTAINS(comparison.verdict, "100% of its runs fail");
    }

    static void saysWhenThereIsNothingToTell() {
        const Scenario a = defaultsWith({"runs=3; fabric.gpus=32"});
        VERIFY_CONTAINS(comparisonOf(a, {"gpu_hour_price=4"}).verdict, "the same in every run");
        VERIFY_CONTAINS(comparisonOf(a, {"jobs.1.name=guest"}, 1).verdict, "Only B has guest");
        VERIFY_CONTAINS(comparisonOf(a, {"jobs.0.workload=inference"}).verdict, "cannot be compared");
        QCOMPARE(comparisonOf(a, {"runs=1; jobs.0.compute_ms=5"}).better, Better::Neither);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::ComparisonTest)
#include "comparison_test.moc"
