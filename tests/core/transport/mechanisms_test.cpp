#include "tests/support/checks.h"

#include "core/scenario/network_stacks.h"
#include "core/study/analysis/link_recovery.h"
#include "core/study/analysis/sampled_steps.h"
#include "core/trace/step_trace.h"
#include "core/transport/congestion_window.h"
#include "core/transport/nscc.h"
#include "core/transport/retransmission_timer.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

/// gpu8 sends to gpu0 over four links of 1 µs.
Scenario acrossFourLinks(const std::string& overrides) {
    return bareScenario(
        {"runs=1; fabric.gpus=16; fabric.nics_per_leaf=8; fabric.link_latency_us=1; jobs.0.gpu_ids=0,8",
         "jobs.0.collectives.0.kind=incast; jobs.0.collectives.0.bytes=64 MiB", overrides});
}

/// A sender that never rests, on a link that is down for 300 ms ten times an hour.
Scenario underFlaps(const std::string& overrides) {
    return acrossFourLinks(
        "runs=200; jobs.0.steps=1e6; faults.0.kind=flapping-optic; faults.0.flaps_per_hour=10;"
        "faults.0.outage_ms=300; faults.0.at=gpu8;" +
        overrides);
}

double secondsLostInAFlap(const Scenario& scenario) {
    const JobResult job = firstJob(scenario);
    return job.lostPerStep.faults / job.idealStep * 360;
}

constexpr double timeOfMessage = 0x1p26 / lineRate;

} // namespace

class MechanismsTest : public QObject {
    Q_OBJECT

private slots:
    static void slowStartEndsAtHalfTheWindowOfTheLastTimeout() {
        CongestionWindow window(64, 1000);
        std::uint32_t serial = 0;
        // Slow start adds a packet for each acknowledgement, and congestion avoidance far less.
        const auto endOfSlowStart = [&] {
            for (double before = 0; window.size() >= before + 1; ++serial) {
                before = window.size();
                window.acknowledge(serial, serial + 1, 1000, 0);
            }
            return std::floor(window.size());
        };
        window.timeOut(serial);
        window.timeOut(serial);
        QCOMPARE(endOfSlowStart(), 32.0);
        window.timeOut(serial);
        QCOMPARE(endOfSlowStart(), 17.0);
    }

    static void aTimerDoublesUpToItsCapAndOnlyThenUsesRetries() {
        // 1 + 2 + 4 ms, and then 7 × 8 ms.
        const RetransmissionTimer timer(Milliseconds{1}, Milliseconds{8}, 7);
        QCOMPARE(timer.allowedTimeouts(), 10);
        VERIFY_NEAR(timer.lastRetry().count(), 63e-3, 1e-9);
        VERIFY_NEAR(timer.retryAfter(Milliseconds{3.5}).count(), 7e-3, 1e-9);
        VERIFY_NEAR(timer.retryAfter(Milliseconds{16}).count(), 23e-3, 1e-9);
        QCOMPARE(timer.describe(), "a timeout of 1 ms that backs off to 8 ms");
    }

    static void backOffAddsTheDoubledWaitsOfRepeatedLosses() {
        // The k-th timeout takes 2^(k − 1) T and has the chance p^k, which sums to T p / (1 − 2 p).
        const Scenario lonePacket = acrossFourLinks(
            "runs=40000; fabric.link_latency_us=0; jobs.0.collectives.0.bytes=1024; loss.per=packet;"
            "loss.rate=0.15; transport.backoff=on");
        VERIFY_NEAR(meanStep(lonePacket), 1e-3 * 0.15 / 0.7, 0.05);
        VERIFY_NEAR(packetsOf(lonePacket).meanStep.value, 1e-3 * 0.15 / 0.7, 0.05);
    }

    static void theAnimationDoublesTheTimerOfDataThatIsLostAgain() {
        const Scenario lossy = withCollective(
            bareScenario({"fabric.gpus=64; loss.rate=30%; transport.backoff=on"}), shiftBy(1, Bytes{4096}));
        const auto trace = traceStep(lossy, 0, typicalStep(firstJob(lossy)).value_or(StepId{}));
        int mostRepeats = 0;
        for (const LossMark& mark : trace->lossMarks) {
            VERIFY_NEAR(mark.delay.count(), 1e-3 * std::exp2(mark.repeats), 1e-3);
            mostRepeats = std::max(mostRepeats, mark.repeats);
        }
        QVERIFY(mostRepeats > 0);
    }

    static void backOffSurvivesAFlapThatAFixedTimerDiesOf() {
        // Its retransmissions come after 1, 3, 7, … 511 ms.
        VERIFY_NEAR(secondsLostInAFlap(underFlaps("transport.backoff=on")), 0.511, 0.02);
        QCOMPARE(firstJob(underFlaps("transport.backoff=on")).failedRuns.value, 0.0);
        VERIFY_NEAR(firstJob(underFlaps("")).failedRuns.value, -std::expm1(-1e6 * timeOfMessage / 360), 0.03);
    }

    static void aReplayCostsThePacketAndItsLinksRoundTrip() {
        // A round trip of 2 µs holds 24.4 packets.
        const Scenario lossy = acrossFourLinks(
            "transport.link_retry=on; faults.0.kind=lossy-link; faults.0.at=gpu8; faults.0.loss=1%");
        const double time = timeOfMessage * (1 + 0.01 / 0.99 * (1 + 2e-6 * lineRate / 4096));
        const BothResults both = bothOf(with(lossy, {"runs=8"}));
        VERIFY_NEAR(both.flow->jobs[0].meanStep.value, time, 0.01);
        VERIFY_NEAR(both.packet->jobs[0].meanStep.value, time, 0.02);
        VERIFY_NEAR(replaysPerStep(*both.flow), 163.84, 1e-3);
        VERIFY_NEAR(countsOf(both.packet->jobs[0]).replayed, 163.84, 0.1);
        QCOMPARE(countsOf(both.packet->jobs[0]).resent, 0.0);
    }

    static void aLossThatOutlastsTheReplaysIsNotTypical() {
        for (const char* seed : {"seed=1", "seed=2", "seed=3", "seed=4"}) {
            const JobResult job = firstJob(
                with(withPreset({}, findPreset("ultra-ethernet")),
                     {"runs=1; loss.rate=0; faults.0.kind=lossy-link; faults.0.at=leaf1-spine1", seed}));
            QVERIFY(typicalStep(job).value_or(StepId{}).stratum == 0);
        }
    }

    static void linkRetryHidesNoFlap() {
        VERIFY_NEAR(secondsLostInAFlap(underFlaps("transport.backoff=on; transport.link_retry=on")), 0.511,
                    0.02);
    }

    static void aLinkCarriesOneCreditInEachRoundTrip() {
        const BothResults both =
            bothOf(acrossFourLinks("transport.credits=on; transport.credit_bytes=400 KiB; "
                                   "fabric.link_latency_us=20; routing.scheme=ecmp"));
        for (const auto& result : {both.flow, both.packet}) {
            VERIFY_NEAR(result->jobs[0].meanStep.value, 0x1p26 / (400 * 1024) * 40e-6 + 80e-6, 0.02);
        }
    }

    static void creditsLoseNothingInAnIncast() {
        const Scenario incast =
            bareScenario({"runs=1; fabric.gpus=32; fabric.link_latency_us=1; fabric.buffer_bytes=4 MB;"
                          "routing.scheme=ecmp; transport.protocol=go-back-n; transport.timeout_us=1e5",
                          "jobs.0.collectives.0.kind=incast; jobs.0.collectives.0.bytes=1 MiB"});
        QVERIFY(countsOf(packetsOf(incast)).dropped > 0);
        const JobResult job = packetsOf(with(incast, {"transport.credits=on"}));
        QCOMPARE(countsOf(job).dropped, 0.0);
        VERIFY_NEAR(job.meanStep.value, 31 * 0x1p20 / lineRate, 0.02);
    }

    static void aRetiredPathCostsOneTimeoutInsteadOfTheReroute() {
        // The flow takes one of eight uplinks. A reroute of 50 ms is found by the retransmission at 63 ms.
        const std::string uplink =
            "runs=2000; routing.scheme=ecmp; faults.0.at=leaf1-spine0; transport.backoff=on;";
        const double rerouted = secondsLostInAFlap(underFlaps(uplink));
        VERIFY_NEAR(rerouted, 0.063 / 8, 0.2);
        VERIFY_NEAR(secondsLostInAFlap(underFlaps(uplink + "transport.retire_paths=on")), rerouted / 63,
                    0.05);
    }

    static void aNicFailsOverAndGoesOnAtHalfItsRate() {
        const std::string planes =
            "fabric.planes=2; faults.0.at=gpu8-leaf2; transport.backoff=on; transport.failover_ms=3;";
        VERIFY_NEAR(secondsLostInAFlap(underFlaps(planes)), 0.003 + 0.297 / 2, 0.03);
        VERIFY_NEAR(secondsLostInAFlap(underFlaps(planes + "transport.plane_failover=off")), 0.511, 0.02);
    }

    static void nsccCutsByTheDelayBeyondItsTargetOnceInARoundTrip() {
        // The target is the round trip. At twice that, the cut is 0.8 × (2 − 1) / 2.
        constexpr Microseconds trip{12};
        Nscc nscc({trip, 36, 4160}, 54);
        nscc.acknowledge(Microseconds{1}, 2 * trip, 2000, true, 54);
        VERIFY_NEAR(nscc.window(), 54 * 0.6, 0.01);
        nscc.acknowledge(Microseconds{2}, 2 * trip, 1, true, 32);
        VERIFY_NEAR(nscc.window(), 54 * 0.6, 0.01);
    }

    static void everyStackIsItsOwnAndSaysWhatItAssumes() {
        for (const NetworkStack& stack : networkStacks()) {
            QVERIFY(!stack.sourced.empty() && !stack.assumed.empty());
            for (const NetworkStack& before : networkStacks()) {
                const Scenario scenario =
                    withPreset(withPreset({}, findPreset(before.name)), findPreset(stack.name));
                QCOMPARE(describeStack(scenario), std::string(stack.label));
            }
        }
        QCOMPARE(describeStack(defaultsWith({"transport.link_retry=on"})), "RoCEv2 with changes");
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::MechanismsTest)
#include "mechanisms_test.moc"
