#include "tests/support/checks.h"

#include "core/diagnosis/diagnosis.h"
#include "core/review/remedies.h"
#include "core/study/analysis/explanation.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

/// 16 senders on another leaf, behind links that hold nothing back.
Scenario incastWith(const std::string& more) {
    return bareScenario({"runs=2; fabric.gpus=17; fabric.nics_per_leaf=17; fabric.link_latency_us=1;"
                         "transport.protocol=go-back-n; routing.scheme=ecmp; transport.pfc=on;"
                         "transport.timeout_us=1 s; jobs.0.collectives.0.kind=incast;"
                         "jobs.0.collectives.0.bytes=16 MiB",
                         more});
}

constexpr double incastTime = 16 * 16.0 * 1024 * 1024 / lineRate;

} // namespace

class QueuesTest : public QObject {
    Q_OBJECT

private slots:
    static void pausesKeepTheBottleneckFull() {
        for (const std::string xoff : {"auto", "200 kB"}) {
            const auto result = runStudy(incastWith("transport.pfc_xoff_bytes=" + xoff));
            VERIFY_NEAR(result->jobs[0].stepTime.mean(), incastTime, 0.005);
            QCOMPARE(result->loads->paused.size(), 16U);
        }
    }

    static void skippingAheadKeepsTheBottleneckFull() {
        for (const std::string control : {"none", "dcqcn", "window"}) {
            VERIFY_NEAR(meanStep(incastWith(
                            "jobs.0.collectives.0.bytes=16 GiB; transport.congestion_control=" + control)),
                        1024 * incastTime, 0.03);
        }
    }

    /// HPCC's ns-3 at 9f4be2a gives 682 to 736 µs and 11,740 to 12,574 µs, by its variant.
    static void dcqcnFollowsHpcc() {
        const std::string hpcc = "fabric.gpus=9; fabric.link_gbps=100; fabric.buffer_bytes=32 MiB;"
                                 "transport.header_bytes=48; transport.congestion_control=dcqcn;"
                                 "transport.ecn_bytes=400 kB; runs=20;";
        VERIFY_NEAR(meanStep(incastWith(hpcc + "jobs.0.collectives.0.bytes=1 MiB")), 709e-6, 0.12);
        VERIFY_NEAR(meanStep(incastWith(hpcc)), 12157e-6, 0.12);
    }

    /// Eight tries of 1 ms are over after 8 ms, and the way there and back has four links.
    static void retriesEndBeforeALongRoundTrip() {
        const auto failedWith = [](const std::string& latency) {
            return firstJob(incastWith("fabric.gpus=2; jobs.0.collectives.0.bytes=4096; jobs.0.steps=2;"
                                       "transport.timeout_us=1000; fabric.link_latency_us=" +
                                       latency))
                .failedRuns.value;
        };
        QCOMPARE(failedWith("1990"), 0.0);
        QCOMPARE(failedWith("2010"), 1.0);
    }

    /// At XOFF the 16 ports hold two thirds of 122 MB, which takes 1.6 ms to leave. Each timeout puts more
    /// duplicates before the next new packet.
    static void aLongQueueUsesUpTheRetries() {
        QCOMPARE(firstJob(incastWith("transport.timeout_us=50")).failedRuns.value, 1.0);
        QCOMPARE(firstJob(incastWith("transport.timeout_us=5000")).failedRuns.value, 0.0);
    }

    /// 50 GB/s for the 3.2 µs until a pause takes hold are 158 kB.
    static void tooLittleHeadroomDropsPackets() {
        const auto overflowsWith = [](const std::string& headroom) {
            return runStudy(incastWith("transport.protocol=selective-repeat; transport.window_per=queue-pair;"
                                       "transport.pfc_xoff_bytes=30 kB; transport.pfc_headroom_bytes=" +
                                       headroom))
                ->loads->overflowing.size();
        };
        QCOMPARE(overflowsWith("200 kB"), 0U);
        QCOMPARE(overflowsWith("20 kB"), 16U);
    }

    /// Marks at a few packets cut the rates again and again, and leave the link idle.
    static void anOverflowIsNamedAndPriced() {
        const Scenario scenario =
            incastWith("transport.pfc=off; fabric.buffer_bytes=2 MB; transport.timeout_us=1000; "
                       "transport.congestion_control=window");
        const auto result = runStudy(scenario);
        const JobResult& job = result->jobs[0];
        // Nothing else holds the step back.
        VERIFY_NEAR(job.lossCost().count(), job.meanStep.value - incastTime, 0.02);
        QVERIFY(job.diagnosis->suspects.at(0).finding == Finding::BufferOverflow);
        QCOMPARE(job.diagnosis->suspects[0].element, "gpu0-leaf0");
        const std::vector<Remedy> remedies = listRemedies(scenario, *result->fabric, 0, false);
        QCOMPARE(std::ranges::count(remedies, "PFC", &Remedy::title), 1);
    }

    static void dropsAverageOutOverAJob() {
        const JobResult job = firstJob(
            defaultsWith({"runs=6; fabric.gpus=64; fabric.gpus_per_node=1; fabric.nics_per_leaf=16; "
                          "loss.rate=0; transport.pfc=off;"
                          "transport.timeout_us=67 ms; jobs.0.compute_ms=0; jobs.0.collectives.0.kind=incast;"
                          "jobs.0.collectives.0.bytes=16 MiB"}));
        const auto width = [](const Distribution& times) {
            return (times.quantile(1) - times.quantile(0)) / times.mean();
        };
        // The mean of 1,000 steps spreads √1,000 times less than they do.
        QVERIFY(width(job.stepTime) > 0.2);
        QVERIFY(width(job.jct) < width(job.stepTime) / 5);
    }

    static void aFailureWithoutLossBlamesTheTimeout() {
        const auto result = runStudy(incastWith("fabric.link_latency_us=5000; transport.timeout_us=1000; "
                                                "jobs.0.collectives.0.bytes=4 KiB"));
        QVERIFY(explain(*result, 0)
                    .sentence.ends_with(
                        "the 8 ms that 8 timeouts last, so senders give up on data that was not lost."));
    }

    static void theEcnThresholdMattersOnALargeJob() {
        const auto stepWith = [](const std::string& threshold) {
            return meanStep(
                defaultsWith({"runs=2; fabric.gpus=4096; fabric.gpus_per_node=1; loss.rate=0;"
                              "jobs.0.steps=1; jobs.0.compute_ms=0; jobs.0.collectives.0.kind=shift;"
                              "jobs.0.collectives.0.distance=64; jobs.0.collectives.0.bytes=32 MiB;"
                              "transport.timeout_us=67000; transport.ecn_bytes=" +
                              threshold}));
        };
        QVERIFY(stepWith("20 kB") > 1.1 * stepWith("100 MB"));
    }

    static void aRunThatBorrowsDependsOnItsNumberAlone() {
        const Scenario scenario = incastWith("runs=300; fabric.nics_per_leaf=4; transport.pfc=off;"
                                             "transport.congestion_control=dcqcn; fabric.buffer_bytes=4 MB;"
                                             "transport.timeout_us=500; jobs.0.collectives.0.bytes=1 MiB");
        const Experiment experiment(scenario);
        FlowEngine inOrder(experiment);
        JobRun last;
        for (int run = 0; run < scenario.runs; ++run) {
            last = inOrder.simulate(run).jobs[0];
        }
        QVERIFY(last.borrowsQueues && last.queueTime > 0);
        QCOMPARE(FlowEngine(experiment).simulate(scenario.runs - 1).jobs[0].noiseFreeStep,
                 last.noiseFreeStep);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::QueuesTest)

#include "queues_test.moc"
