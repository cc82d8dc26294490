#include "tests/support/checks.h"

#include "core/availability/strip_pieces.h"
#include "core/study/analysis/explanation.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

constexpr double secondsInYear = 365.25 * 86400;

/// 64 GPUs, of which one fails every 10,000 s, train for a million steps of 1 s. Nothing else fails.
Scenario failingJob(const std::string& overrides = {}) {
    return bareScenario(
        {"runs=400; fabric.gpus=64; fabric.nics_per_leaf=8; jobs.0.steps=1e6; jobs.0.compute_ms=1000",
         "jobs.0.collectives.0.bytes=64 KiB; reliability.enabled=on; transport.backoff=on",
         "reliability.link_failures_per_year=0; reliability.link_flaps_per_year=0",
         "reliability.switch_failures_per_year=0; reliability.checkpoint_s=50; reliability.restart_s=500",
         "reliability.gpu_failures_per_year=" + std::to_string(secondsInYear / 64 / 1e4), overrides});
}

AvailabilityResult availabilityOf(const Scenario& scenario) {
    return firstJob(scenario).availability.value_or(AvailabilityResult{});
}

/// J. T. Daly, "A higher order estimate of the optimum checkpoint interval for restart dumps" (2006), eq. 20.
double dalysGoodput(double interval, double checkpoint = 50, double restart = 500, double between = 1e4) {
    return interval / (between * std::exp(restart / between) * std::expm1((interval + checkpoint) / between));
}

double perYear(const AvailabilityResult& result, Interruption cause) {
    return result.rates.perSecond.at(indexOf(cause)) * secondsInYear;
}

} // namespace

class WholeRunTest : public QObject {
    Q_OBJECT

private slots:
    static void goodputIsDalys() {
        for (const int interval : {200, 1000, 8000}) {
            const JobResult job =
                firstJob(failingJob("reliability.checkpoint_interval_s=" + std::to_string(interval)));
            VERIFY_NEAR(job.goodput().value_or(0), dalysGoodput(interval), 0.01);
            VERIFY_NEAR(job.jct.mean(), 1e6 / dalysGoodput(interval), 0.01);
            VERIFY_NEAR(job.availability->mean.interruptionCount(), job.jct.mean() / 1e4, 0.02);
        }
    }

    static void theUsualIntervalIsTheBest() {
        const double best = availabilityOf(failingJob("runs=1")).strip->interval.count();
        QVERIFY(dalysGoodput(best) > dalysGoodput(best * 1.02) &&
                dalysGoodput(best) > dalysGoodput(best / 1.02));
    }

    static void theJctSpreadsAsAPoissonCountOfInterruptions() {
        // With free checkpoints after every step, only the restarts vary: 100 ± 10 of 50 s each.
        const JobResult job =
            firstJob(failingJob("runs=2000; reliability.checkpoint_s=0; reliability.restart_s=50"));
        VERIFY_NEAR(job.jct.stddev(), 10 * 50, 0.06);
    }

    static void fewRunsOfAShortJobGiveItsMeanAndItsSpread() {
        // One interruption of 1,000 s is expected in 10,000 s. One draw in each of 40 runs would give the
        // mean within 2 × 1,000 / √40 s, which is ±2.9%.
        const JobResult job = firstJob(failingJob("runs=40; jobs.0.steps=1e4; reliability.checkpoint_s=0; "
                                                  "reliability.restart_s=1000"));
        QVERIFY(job.meanJct.relativeError() < 0.012);
        VERIFY_NEAR(job.meanJct.value, 1e4 / dalysGoodput(1, 0, 1000), 0.015);
        VERIFY_NEAR(job.jct.stddev(), 1050, 0.15);
    }

    static void sparesAreErlangsLossSystem() {
        // With a load of 2 nodes in repair and s spares, the job waits for B(s + 1, 2) of the time.
        for (const auto& [spares, waiting] :
             {std::pair(0, 2.0 / 3), std::pair(1, 2.0 / 5), std::pair(3, 2.0 / 21)}) {
            const WholeRun mean =
                availabilityOf(
                    failingJob("reliability.repair_s=2e4; reliability.spare_nodes=" + std::to_string(spares)))
                    .mean;
            VERIFY_NEAR(mean.waitForRepair / mean.jct(), waiting, 0.05);
        }
    }

    static void aSecondPlaneTakesOverFromFailedLinksAndLeaves() {
        const std::string failing =
            "runs=1; reliability.link_failures_per_year=1; reliability.switch_failures_per_year=1;";
        const AvailabilityResult single = availabilityOf(failingJob(failing));
        VERIFY_NEAR(perYear(single, Interruption::LinkFailure), 64, 1e-6);
        VERIFY_NEAR(perYear(single, Interruption::SwitchFailure), 8, 1e-6);
        // Twice as many fail, and only those count whose twin is within its day of repair.
        const AvailabilityResult dual = availabilityOf(failingJob(failing + "fabric.planes=2"));
        VERIFY_NEAR(perYear(dual, Interruption::LinkFailure), 128 / 365.25, 0.01);
        VERIFY_NEAR(perYear(dual, Interruption::SwitchFailure), 16 / 365.25, 0.01);
    }

    static void aFailedPlaneSlowsTheJobAsASlowNicDoes() {
        // So many fail that one always waits for its repair, and without spares the job keeps that node.
        const std::string busy =
            "runs=1; fabric.planes=2; jobs.0.collectives.0.bytes=16 GiB; reliability.gpu_failures_per_year=0;"
            "fabric.nics_per_leaf=32; fabric.gpus=32;";
        const double usual = meanStep(failingJob(busy));
        const double slow =
            meanStep(failingJob(busy + "faults.0.kind=slow-nic; faults.0.at=gpu3; faults.0.capacity=0.5"));
        VERIFY_NEAR(availabilityOf(
                        failingJob(busy + "reliability.spare_nodes=0; reliability.link_failures_per_year=30"))
                        .rates.stretch,
                    slow / usual, 0.01);
    }

    static void aFlapInterruptsOnlyWhereItOutlastsTheRetries() {
        const std::string flapping =
            "runs=1; reliability.link_flaps_per_year=1; fabric.nics_per_leaf=32; fabric.gpus=32;";
        QCOMPARE(perYear(availabilityOf(failingJob(flapping)), Interruption::LinkFlap), 0.0);
        VERIFY_NEAR(
            perYear(availabilityOf(failingJob(flapping + "transport.backoff=off")), Interruption::LinkFlap),
            32, 1e-6);
    }

    static void aFlapCostsAPipelineTheSameWhetherListedOrRandom() {
        // A stage sends every few milliseconds, so a flap of 3 s holds it until the retransmission at 4.095
        // s.
        const Scenario model =
            defaultsWith({"runs=2; fabric.gpus=32; fabric.nics_per_leaf=32; loss.rate=0; "
                          "jobs.0.workload=model; jobs.0.steps=1e5",
                          "jobs.0.model.pipeline_parallel=4; jobs.0.model.tensor_parallel=8; "
                          "jobs.0.model.microbatches=256"});
        const JobResult listed = firstJob(
            with(model, {"faults.0.kind=flapping-optic; faults.0.at=gpu9; faults.0.flaps_per_hour=1"}));
        VERIFY_NEAR(listed.lostPerStep.faults.count() / listed.meanStep.value * 3600, 4.095, 0.03);
        const FailureRates rates = availabilityOf(model).rates;
        VERIFY_NEAR((rates.stretch - 1) / rates.flapsPerSecond, 4.095, 0.03);
    }

    static void runningOutOfRetriesIsAnInterruption() {
        // Each of 64 operations in a step is lost for good with the chance 1e-6.
        const JobResult job =
            firstJob(failingJob("reliability.gpu_failures_per_year=0; jobs.0.collectives.0.kind=shift;"
                                "transport.backoff=off; transport.retries=0; loss.rate=1e-6"));
        const WholeRun& mean = job.availability->mean;
        QCOMPARE(job.failedRuns.value, 0.0);
        VERIFY_NEAR(mean.interruptions.at(indexOf(Interruption::OutOfRetries)),
                    64e-6 * (mean.steps + mean.lostWork).count(), 0.03);
    }

    static void aJobThatGetsNowhereFails() {
        const JobResult job = firstJob(failingJob("runs=3; reliability.restart_s=1e5"));
        QCOMPARE(job.failedRuns.value, 1.0);
        QVERIFY(!job.goodput());
        const JobResult model =
            firstJob(defaultsWith({"runs=1; jobs.0.workload=model; reliability.gpu_failures_per_year=1e4"}));
        QVERIFY(std::isinf(model.throughput().value_or(Throughput{}).daysToTrain));
    }

    static void failuresCanBeTheLargestCost() {
        QCOMPARE(explain(*runStudy(failingJob("runs=2")), 0).paceSetter, "Failures");
    }

    static void onlyModelsFailByDefault() {
        QVERIFY(!firstJob(defaultsWith({"runs=1"})).availability);
        QVERIFY(firstJob(defaultsWith({"runs=1; jobs.0.workload=model"})).availability);
    }

    static void theStripShowsAllOfItsRun() {
        const Scenario scenario = failingJob("runs=1; reliability.spare_nodes=1; reliability.repair_s=1e4");
        const RunPlan plan(scenario.reliability, availabilityOf(scenario).rates, Seconds{1}, 1e6, 0);
        RunStrip strip;
        const WholeRun run =
            simulateRun(plan, expectedRun(plan).value_or(WholeRun{}), 1e4, RandomKey(1), &strip);
        QVERIFY(run.waitForRepair.count() > 0);
        const Seconds end = strip.attempts.back().end;
        const std::vector<StripPiece> pieces = piecesOf(strip, {}, end);
        WholeRun listed;
        for (const StripPiece& piece : pieces) {
            listed.*piece.part += piece.end - piece.begin;
        }
        WholeRun summed = timeSpent(strip, {}, end / 3);
        summed.add(timeSpent(strip, end / 3, end), 1);
        for (const WholeRunPart& part : wholeRunParts) {
            VERIFY_NEAR((listed.*part.time).count(), (run.*part.time).count(), 1e-6);
            VERIFY_NEAR((summed.*part.time).count(), (run.*part.time).count(), 1e-6);
        }
        VERIFY_NEAR(pieces.back().progressAfter, 1, 1e-9);
    }

    static void llama3IsInterruptedAboutAsOftenAsMetaReports() {
        // 419 unplanned interruptions in 54 days, and over 90% of effective time (arXiv 2407.21783,
        // section 3.3.4).
        const AvailabilityResult run = availabilityOf(with(
            withPreset({}, findPreset("llama3-405b")),
            {"runs=2; fabric.gpus=16384; fabric.topology=rail-optimized; loss.rate=0; jobs.0.steps=1e7"}));
        VERIFY_NEAR(54 * 86400 / run.timeBetweenInterruptions.count(), 419, 0.1);
        QVERIFY(run.goodput.value > 0.9);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::WholeRunTest)
#include "whole_run_test.moc"
