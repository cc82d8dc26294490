#include "tests/support/checks.h"

#include "core/base/text.h"
#include "core/study/analysis/calculator.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

constexpr double gibibyte = 0x1p30;

} // namespace

class KnownAnswersTest : public QObject {
    Q_OBJECT

private slots:
    static void ringAllReduceMovesTwiceTheBufferLessOneShare() {
        const JobResult job = firstJob(bareScenario({"fabric.gpus=100"}));
        VERIFY_NEAR(job.stepTime.mean(), 2 * 0.99 * gibibyte / lineRate, 0.002);
        VERIFY_NEAR(job.collectives.at(0).busBandwidth.value_or(DataRate{}).gbps, 400, 0.002);
    }

    static void eightRingsUseEightNics() {
        const Overrides nodes{"fabric.gpus_per_node=8", "fabric.scale_up_gbps=1e6"};
        VERIFY_NEAR(meanStep(bareScenario(nodes)), 2 * 255.0 / 256 * gibibyte / (8 * lineRate), 0.03);
        // Inside one node NVLink is the limit: 3,600 Gb/s is 450 GB/s.
        VERIFY_NEAR(meanStep(bareScenario({"fabric.gpus_per_node=8", "fabric.gpus=8"})),
                    2 * 7.0 / 8 * gibibyte / 450e9, 0.001);
    }

    static void aSmallRingPaysLatencyInEveryRound() {
        // 62 rounds, each over two links of 5 µs.
        VERIFY_NEAR(meanStep(bareScenario(
                        {"fabric.gpus=32", "fabric.link_latency_us=5", "jobs.0.collectives.0.bytes=32"})),
                    62 * 10e-6, 0.001);
    }

    static void oversubscriptionSlowsAnAllToAllButNotARing() {
        const Scenario scenario = bareScenario({"fabric.oversubscription=4"});
        VERIFY_NEAR(meanStep(scenario), 2 * 255.0 / 256 * gibibyte / lineRate, 0.005);
        // 32 ranks send 224/256 of their buffer through 8 uplinks.
        VERIFY_NEAR(meanStep(withCollective(scenario, {.kind = CollectiveKind::AllToAll})),
                    32 * 224.0 / 256 * gibibyte / (8 * lineRate), 0.001);
    }

    static void anIncastQueuesAtTheReceiver() {
        const auto result =
            runStudy(withCollective(bareScenario({"fabric.gpus=33"}), {.kind = CollectiveKind::Incast}));
        VERIFY_NEAR(result->jobs[0].stepTime.mean(), 32 * gibibyte / lineRate, 0.001);
        QCOMPARE(result->fabric->linkName(result->hotLinks.at(0)), "gpu0-leaf0");
        VERIFY_NEAR(result->loads->offered(result->hotLinks.at(0)), 32, 0.001);
    }

    static void earlySendersDoNotInflateBandwidth() {
        const JobResult job = firstJob(
            withCollective(bareScenario({"fabric.gpus=33; jobs.0.compute_ms=100; jobs.0.compute_jitter=0.1"}),
                           {.kind = CollectiveKind::Incast, .size = mebibytes(16)}));
        VERIFY_NEAR(job.collectives.at(0).busBandwidth.value_or(DataRate{}).gbps, 400, 1e-3);
    }

    static void hashesCollideAsBallsInBins() {
        // Two leaves swap two flows each over two spines. Each pair shares a path with chance 1/2, which
        // doubles the time, so the mean is 1 + 3/4.
        const Scenario scenario = withCollective(
            bareScenario({"fabric.gpus=4", "fabric.nics_per_leaf=2", "routing.scheme=ecmp", "runs=2000"}),
            shiftBy(2));
        const JobResult job = firstJob(scenario);
        VERIFY_NEAR(job.stepTime.mean(), 1.75 * job.idealStep.count(), 0.02);
        // Hashes last for the run, so a long job spreads as widely as a step: √(3/16) of the ideal.
        const JobResult longJob = firstJob(with(scenario, {"jobs.0.steps=1e6"}));
        VERIFY_NEAR(longJob.jct.stddev(), std::sqrt(3.0 / 16) * longJob.idealJct().count(), 0.04);
    }

    static void theBarrierWaitsForTheSlowestGpu() {
        // The median of the largest of n lognormals is exp(σ Φ⁻¹(2^(−1/n))), and Φ⁻¹(2^(−1/256)) = 2.782.
        const JobResult job =
            firstJob(bareScenario({"runs=400", "jobs.0.steps=100", "jobs.0.compute_ms=100",
                                   "jobs.0.compute_jitter=0.1", "jobs.0.collectives.0.bytes=256"}));
        VERIFY_NEAR(job.stepTime.quantile(0.5), 0.1 * std::exp(0.2782), 0.005);
        VERIFY_NEAR(job.gpuIdleShare, 1 - 0.1 * std::exp(0.005) / job.stepTime.mean(), 0.001);
    }

    static void stallProbabilityFollowsTheFormula() {
        const JobResult job = firstJob(textbookWith({"loss.rate=2e-6", "runs=400"}));
        QCOMPARE(job.operationsPerStep, 256 * 1020.0);
        const double expected = 1 - std::pow(1 - 2e-6, 256 * 1020);
        VERIFY_NEAR(job.stall.formula.value, expected, 1e-6);
        QVERIFY(job.stall.simulated.low < expected && expected < job.stall.simulated.high);
        QCOMPARE((StallCalculation{1, 1000, {0.001}}.singleGpuFormula()), "1 − (1 − 0.001)^1,000 = 63.2%");
    }

    static void aRareTimeoutCostsItsShareOfALongJob() {
        // One message of 1 ms a step, lost once in 40,000 and then 4.3 s late.
        const Scenario scenario =
            withCollective(bareScenario({"fabric.gpus=2", "loss.rate=2.5e-5", "transport.timeout_us=4.3 s",
                                         "jobs.0.steps=1e6", "runs=600"}),
                           {.kind = CollectiveKind::Incast, .size = Bytes{50'000'000}});
        const JobResult job = firstJob(scenario);
        VERIFY_NEAR(job.stepTime.mean(), 0.001 + 2.5e-5 * 4.301, 0.001);
        VERIFY_NEAR(job.noticeablySlow.value, 2.5e-5, 0.001);
        // A Poisson number of timeouts with mean 25.
        VERIFY_NEAR(job.jct.mean(), 1000 + 25 * 4.301, 0.003);
        VERIFY_NEAR(job.jct.stddev(), 5 * 4.301, 0.1);
    }

    static void stepNoiseAveragesOutOverAJob() {
        const JobResult job = firstJob(bareScenario({"fabric.gpus=1", "runs=800", "jobs.0.steps=10000",
                                                     "jobs.0.compute_ms=1000", "jobs.0.compute_jitter=0.2"}));
        const double mean = std::exp(0.02);
        VERIFY_NEAR(job.jct.mean(), 1e4 * mean, 0.005);
        VERIFY_NEAR(job.jct.stddev(), 100 * mean * std::sqrt(std::expm1(0.04)), 0.08);
    }

    static void intervalsCoverTheTruth() {
        int covered = 0;
        for (int seed = 0; seed < 200; ++seed) {
            const Estimate mean =
                firstJob(bareScenario({"seed=" + std::to_string(seed), "fabric.gpus=1", "jobs.0.steps=1000",
                                       "jobs.0.compute_ms=1", "jobs.0.compute_jitter=0.2"}))
                    .meanJct;
            covered += mean.low < std::exp(0.02) && std::exp(0.02) < mean.high ? 1 : 0;
        }
        // 190 are expected, with a standard deviation of 3.
        QVERIFY2(covered >= 181 && covered <= 199, QByteArray::number(covered));
    }

    static void runsFailWhenRetriesRunOut() {
        // One operation a step, fatal when lost twice running: 1 − (1 − 0.1²)^100.
        const Scenario scenario =
            withCollective(bareScenario({"fabric.gpus=2", "loss.rate=0.1", "transport.retries=1",
                                         "jobs.0.steps=100", "runs=2000"}),
                           {.kind = CollectiveKind::Incast});
        VERIFY_NEAR(firstJob(scenario).failedRuns.value, 0.634, 0.05);
        const auto hopeless = runStudy(defaultsWith({"loss.rate=1", "runs=5"}));
        QVERIFY(hopeless->jobs[0].jct.empty());
        VERIFY_CONTAINS(join(hopeless->warnings, " "), "100% of runs fail");
    }

    static void headAndTailLatencyAreSingleTransfers() {
        // Of 64 shifts by one rank, 62 stay under a leaf and cross 2 links of 100 µs; 2 cross 4.
        const JobResult job = firstJob(withCollective(
            bareScenario({"fabric.gpus=64", "fabric.link_latency_us=100"}), shiftBy(1, Bytes{1})));
        const TransferTimes times = job.transfers.value_or(TransferTimes{});
        VERIFY_NEAR(times.min.count(), 200e-6, 1e-4);
        VERIFY_NEAR(times.mean.count(), (62 * 200e-6 + 2 * 400e-6) / 64, 1e-4);
        VERIFY_NEAR(times.max.count(), 400e-6, 1e-4);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::KnownAnswersTest)
#include "known_answers_test.moc"
