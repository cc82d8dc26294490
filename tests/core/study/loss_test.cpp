#include "tests/support/checks.h"

#include "core/study/analysis/loss_conversion.h"
#include "core/transport/loss_units.h"
#include "tests/support/scenarios.h"

#include <boost/math/special_functions/beta.hpp>

namespace stallscope::test {
namespace {

/// One message over 4 links of 10 µs, so a round trip is 80 µs, or about 977 packets.
Scenario oneFlow(const std::string& overrides, Bytes size = gibibytes(1)) {
    return withCollective(
        bareScenario({"fabric.gpus=64; fabric.link_latency_us=10; routing.scheme=ecmp; jobs.0.gpu_ids=0,40",
                      "loss.per=packet; transport.timeout_us=100; runs=200", overrides}),
        {.kind = CollectiveKind::Incast, .size = size});
}

constexpr double packetTime = 4096 / lineRate;
constexpr double packetsInGibibyte = 262144;
constexpr double roundTripTime = 80e-6;

} // namespace

class LossTest : public QObject {
    Q_OBJECT

private slots:
    static void lossesInRepeatedCollectivesArePoisson() {
        const JobResult job =
            firstJob(defaultsWith({"runs=300; fabric.gpus=32; jobs.0.workload=model; loss.rate=1e-4"}));
        const double expected = job.operationsPerStep * 1e-4;
        VERIFY_NEAR(job.stallsPerStep.mean(), expected, 0.02);
        VERIFY_NEAR(job.stallsPerStep.stddev(), std::sqrt(expected), 0.1);
    }

    static void goBackNLosesARoundTripForEachLossAndSelectiveRepeatAPacket() {
        const double clean = packetsInGibibyte * packetTime;
        const double losses = packetsInGibibyte * 0.002;
        VERIFY_NEAR(meanStep(oneFlow("loss.rate=0.002; transport.protocol=go-back-n")),
                    clean + losses * roundTripTime, 0.015);
        VERIFY_NEAR(meanStep(oneFlow("loss.rate=0.002")), clean / 0.998, 0.01);
        // Trimming tells of a full buffer, not of corruption.
        QCOMPARE(meanStep(oneFlow("loss.rate=0.002; transport.protocol=trimming")),
                 meanStep(oneFlow("loss.rate=0.002")));
    }

    static void aLoneTransferTakesAsLongAsItsStep() {
        const JobResult job =
            firstJob(oneFlow("loss.rate=1%; transport.protocol=go-back-n; transport.timeout_us=2000"));
        const TransferTimes transfers = job.transfers.value_or(TransferTimes{});
        VERIFY_NEAR(transfers.mean.count(), job.stepTime.mean(), 0.02);
        VERIFY_NEAR(transfers.min.count(), job.stepTime.min(), 0.1);
    }

    static void tcpFollowsTheSquareRootLaw() {
        // Mathis: √(1.5 / p) packets each round trip.
        VERIFY_NEAR(meanStep(oneFlow("loss.rate=0.001; transport.protocol=tcp; transport.min_rto_ms=0")),
                    packetsInGibibyte * roundTripTime / std::sqrt(1500.0), 0.03);
    }

    static void aLonePacketWaitsForTheTimer() {
        // p / (1 − p) timeouts on average, and for TCP of the minimum RTO.
        const std::string lone =
            "loss.rate=0.2; runs=4000; transport.timeout_us=10 ms; transport.retries=20;";
        VERIFY_NEAR(meanStep(oneFlow(lone + "transport.protocol=go-back-n", Bytes{1000})), 0.25 * 0.01, 0.04);
        VERIFY_NEAR(meanStep(oneFlow(lone + "transport.protocol=tcp", Bytes{1000})), 0.25 * 0.2, 0.04);
    }

    static void inALongMessageOnlyTheTailMeetsTheTimer() {
        // Of 256 packets, one is last. A hole in the last round trip is recovered by another last packet.
        const JobResult job = firstJob(oneFlow("loss.rate=1e-6; transport.timeout_us=100 s", mebibytes(1)));
        VERIFY_NEAR(job.stall.formula.value, 1 - std::pow(1 - 1e-6, 256), 1e-6);
        VERIFY_NEAR(job.lostPerStep.loss.count(), 1e-6 * 100, 0.01);
    }

    static void bitsCountOnEveryLink() {
        VERIFY_NEAR(firstJob(oneFlow("loss.per=bit; loss.rate=1e-12")).stall.formula.value,
                    -std::expm1(-1e-12 * 0x1p33 * 4), 1e-6);
    }

    static void fecHasItsCliff() {
        // The binomial tail past 15 of 544, by the regularised incomplete beta function I(s; 16, 529).
        for (const double rate : {1e-5, 2.4e-4, 1e-3, 5e-3}) {
            VERIFY_NEAR(Fec{}.codewordFailure({rate}).value,
                        boost::math::ibeta(16, 529, 1 - std::pow(1 - rate, 10)), 1e-6);
        }
        // IEEE 802.3 allows 2.4e-4 before FEC to stay under 1e-13 after it.
        QVERIFY(Fec{}.bitErrorsAfter({2.4e-4}).value < 1e-13);
        QVERIFY(Fec{}.bitErrorsAfter({4.8e-4}).value > 1e-11);
    }

    static void conversionsLoseTheSameInEveryUnit() {
        const LossConversion loss(defaultsWith({"loss.per=bit; loss.rate=1e-13"}));
        VERIFY_NEAR(loss.packet.value, 1e-13 * 4178 * 8 * 4, 1e-6);
        VERIFY_NEAR(loss.operation.value, 64 * loss.packet.value, 1e-5);
        Scenario beforeFec;
        beforeFec.loss = {loss.bitBeforeFec, LossUnit::BitBeforeFec};
        VERIFY_NEAR(LossConversion(beforeFec).packet.value, loss.packet.value, 1e-6);
    }

    static void aLossyLinkLosesOnlyWhatCrossesIt() {
        const std::string lossy =
            "routing.scheme=spray; faults.0.kind=lossy-link; faults.0.loss=1e-6; faults.0.at=";
        VERIFY_NEAR(firstJob(oneFlow(lossy + "gpu40-leaf1")).stall.formula.value,
                    -std::expm1(-packetsInGibibyte * 1e-6), 1e-5);
        VERIFY_NEAR(firstJob(oneFlow(lossy + "leaf1-spine3")).stall.formula.value,
                    -std::expm1(-packetsInGibibyte * 1e-6 / 32), 1e-5);
        QCOMPARE(firstJob(oneFlow(lossy + "gpu41-leaf1")).stall.formula.value, 0.0);

        // In an all-to-all, 63/64 of a buffer goes each way over one GPU's cable.
        const Scenario allToAll = withCollective(with(oneFlow(lossy + "gpu41"), {"jobs.0.gpu_ids="}),
                                                 {.kind = CollectiveKind::AllToAll});
        VERIFY_NEAR(firstJob(allToAll).stall.formula.value,
                    -std::expm1(-2 * packetsInGibibyte * 63 / 64 * 1e-6), 1e-3);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::LossTest)
#include "loss_test.moc"
