#include "tests/support/checks.h"

#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

/// 4,096 bytes at 400G.
constexpr double timeOfPacket = 81.92e-9;

/// gpu8 sends to gpu0 over four links of 1 µs, so a round trip takes 8 µs and four packets.
Scenario oneMessage(const std::string& size, const std::string& overrides = {}) {
    return bareScenario(
        {"runs=1; fabric.gpus=16; fabric.nics_per_leaf=8; fabric.link_latency_us=1; routing.scheme=ecmp",
         "transport.protocol=go-back-n; jobs.0.gpu_ids=0,8; jobs.0.collectives.0.kind=incast",
         "jobs.0.collectives.0.bytes=" + size, overrides});
}

} // namespace

class TransportTest : public QObject {
    Q_OBJECT

private slots:
    static void switchesStoreAndForward() {
        const JobResult job =
            packetsOf(oneMessage("4 MiB", "fabric.switch_latency_us=2; transport.message_overhead_us=5"));
        VERIFY_NEAR(job.meanStep.value, 5e-6 + (1024 + 3) * timeOfPacket + 4e-6 + 3 * 2e-6, 1e-6);
        QCOMPARE(countsOf(job).sent, 1024.0);
    }

    static void operationsEndWithAShortPacket() {
        // Two operations of 5,000 bytes and one of 2,000: five packets, with a header of 100 each.
        const BothResults both = bothOf(oneMessage(
            "12000", "transport.operation_bytes=5000; transport.header_bytes=100; jobs.0.gpu_ids=0,1"));
        const JobResult& job = both.packet->jobs[0];
        QCOMPARE(countsOf(job).sent, 5.0);
        VERIFY_NEAR(both.packet->loads->utilization(0) * job.meanStep.value * lineRate, 12500, 1e-6);
    }

    static void aLostLastPacketIsRecoveredByTheTimer_data() {
        QTest::addColumn<QString>("protocol");
        QTest::addColumn<double>("timer");
        QTest::newRow("go-back-N") << "go-back-n" << 1e-3;
        QTest::newRow("selective repeat") << "selective-repeat" << 1e-3;
        QTest::newRow("trimming") << "trimming" << 1e-3;
        QTest::newRow("TCP") << "tcp" << 0.2;
    }

    static void aLostLastPacketIsRecoveredByTheTimer() {
        QFETCH(QString, protocol);
        QFETCH(double, timer);
        const JobResult job =
            packetsOf(oneMessage("4096", "runs=2000; loss.per=packet; loss.rate=0.2; transport.protocol=" +
                                             protocol.toStdString()));
        // Each loss costs the timer and a second sending, and there are 0.2 / 0.8 of them.
        const double losses = countsOf(job).corrupted;
        VERIFY_NEAR(losses, 0.25, 0.15);
        QCOMPARE(countsOf(job).timeouts, losses);
        VERIFY_NEAR(job.meanStep.value, 4e-6 + 4 * timeOfPacket + losses * (timer + timeOfPacket), 1e-6);
    }

    static void aLossInMidMessageCostsARoundTripOrAPacket() {
        const std::string lossy = "runs=4; loss.per=packet; loss.rate=0.1%; transport.timeout_us=20;";
        const PacketCounts back = countsOf(packetsOf(oneMessage("64 MiB", lossy)));
        // Only the losses that are not resent anyway cost a rewind: the 102 packets of a round trip, and the
        // lost one.
        VERIFY_NEAR(back.resent / back.corrupted, 103 / 1.103, 0.06);
        const PacketCounts selective =
            countsOf(packetsOf(oneMessage("64 MiB", lossy + "transport.protocol=selective-repeat")));
        QCOMPARE(selective.resent, selective.corrupted);
        QCOMPARE(selective.discarded, 0.0);
    }

    static void tcpFollowsTheSquareRootLaw() {
        // Mathis et al.: √(1.5 / p) packets in a round trip, for periodic loss. Random loss gives about 7%
        // more.
        const JobResult job =
            packetsOf(oneMessage("256 MiB", "loss.per=packet; loss.rate=0.2%; transport.protocol=tcp; "
                                            "transport.min_rto_ms=0.1; transport.timeout_us=100"));
        VERIFY_NEAR(job.meanStep.value, 65536 / std::sqrt(1.5 / 0.002) * (8e-6 + 4 * timeOfPacket), 0.15);
    }

    static void aLostOperationHoldsItsConnectionForOneTimeout() {
        const JobResult job =
            packetsOf(oneMessage("4 MiB", "transport.operation_bytes=64 KiB; loss.rate=0.2"));
        const double losses = job.stallsPerStep.mean();
        QVERIFY(losses > 0);
        VERIFY_NEAR(job.meanStep.value, (1027 + 16 * losses) * timeOfPacket + 4e-6 + losses * 1e-3, 1e-3);
    }

    static void bitErrorsOccurOnEveryLink() {
        const PacketCounts counts = countsOf(packetsOf(
            oneMessage("256 MiB", "transport.protocol=selective-repeat; loss.per=bit; loss.rate=1e-7")));
        VERIFY_NEAR(counts.corrupted / counts.sent, -std::expm1(-4 * 32768 * 1e-7), 0.1);
    }

    static void retriesRunOut() {
        const JobResult job =
            packetsOf(oneMessage("4096", "loss.per=packet; loss.rate=1; transport.retries=3"));
        QCOMPARE(job.failedRuns.value, 1.0);
        QCOMPARE(countsOf(job).sent, 4.0);
        VERIFY_CONTAINS(job.firstFailure, "gpu8 gives up on gpu0 after 4 ms");
    }

    static void queueingPastTheTimeoutCausesNeedlessResending() {
        // 15 × 1 MiB stand in one queue for 290 µs, and a packet that is sent 50 µs late joins its end.
        const auto lateSender = [](const std::string& timeout) {
            return countsOf(packetsOf(oneMessage(
                "4096", "jobs.0.compute_ms=0.05; transport.timeout_us=" + timeout +
                            "; jobs.1.gpu_ids=0-15; jobs.1.steps=1; jobs.1.compute_ms=0; "
                            "jobs.1.collectives.0.kind=incast; jobs.1.collectives.0.bytes=1 MiB")));
        };
        QCOMPARE(lateSender("400").resent, 0.0);
        const PacketCounts shortTimeout = lateSender("100");
        QCOMPARE(shortTimeout.dropped + shortTimeout.corrupted, 0.0);
        QCOMPARE(shortTimeout.resent, 2.0);
        QCOMPARE(shortTimeout.discarded, 2.0);
    }

    static void sprayingHurtsGoBackNAndNotSelectiveRepeat() {
        const double clean = 1027 * timeOfPacket + 4e-6;
        const JobResult back = packetsOf(oneMessage("4 MiB", "routing.scheme=spray"));
        QVERIFY(back.meanStep.value > 5 * clean);
        QVERIFY(countsOf(back).discarded > 1024);
        // A slow spine reorders far more, and nothing is resent.
        const JobResult selective = packetsOf(
            oneMessage("4 MiB", "routing.scheme=spray; transport.protocol=selective-repeat; "
                                "faults.0.kind=degraded-link; faults.0.at=spine0; faults.0.capacity=0.2"));
        VERIFY_NEAR(selective.meanStep.value, clean, 0.02);
        QCOMPARE(countsOf(selective).resent, 0.0);
    }

    static void aFlapCostsItsBlackHoleTimeAndIsRoutedRound() {
        const std::string flapping = "runs=12; fabric.link_gbps=1; routing.scheme=spray; "
                                     "transport.protocol=selective-repeat; transport.timeout_us=1e4;"
                                     "faults.0.kind=flapping-optic; faults.0.flaps_per_hour=3600; "
                                     "faults.0.outage_ms=2000; faults.0.reroute_ms=20;";
        // An eighth of the 610 packets in the 20 ms before the detour is lost.
        const JobResult detoured = packetsOf(oneMessage("64 MiB", flapping + "faults.0.at=leaf1-spine0"));
        QCOMPARE(detoured.failedRuns.value, 0.0);
        VERIFY_NEAR(detoured.stallsPerStep.max(), 610.0 / 8, 0.05);
        // A NIC's only cable stays black-holed for longer than the retries, if it flaps within the 0.537 s of
        // sending.
        VERIFY_NEAR(packetsOf(oneMessage("64 MiB",
                                         flapping + "runs=400; transport.mtu_bytes=64 KiB; faults.0.at=gpu8"))
                        .failedRuns.value,
                    -std::expm1(-0.537), 0.15);
    }

    static void aLivelockIsReported() {
        // With a timeout far below the round trip of 80 ms, the sender starts over again and again.
        const JobResult job = packetsOf(oneMessage(
            "16 MiB", "fabric.link_latency_us=10000; transport.timeout_us=300; transport.retries=1000; "
                      "loss.per=packet; loss.rate=0.5; transport.mtu_bytes=256"));
        VERIFY_CONTAINS(job.firstFailure, "livelock");
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::TransportTest)
#include "transport_test.moc"
