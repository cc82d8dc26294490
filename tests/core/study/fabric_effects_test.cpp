#include "tests/support/properties.h"

#include "core/scenario/presets.h"
#include "tests/support/fabrics.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

constexpr double shiftTime = 0x1p28 / lineRate;

Scenario shiftByALeaf(const std::string& overrides) {
    return withCollective(bareScenario({overrides}), shiftBy(32));
}

/// Eight senders, gpu0 among them, send to gpu8. gpu1 sends to gpu16 and shares only an uplink with gpu0.
Scenario withVictimFlow(const std::string& overrides) {
    return bareScenario(
        {"fabric.gpus=24; fabric.nics_per_leaf=8; fabric.oversubscription=8; fabric.link_latency_us=1",
         "routing.scheme=ecmp; transport.protocol=go-back-n; transport.pfc=on",
         "transport.pfc_xoff_bytes=100 kB", "transport.ecn_bytes=50 kB; jobs.0.gpu_ids=16,1",
         "jobs.0.collectives.0.kind=incast; jobs.0.collectives.0.bytes=16 MiB",
         "jobs.1.gpu_ids=8,0,9-15; jobs.1.steps=1; jobs.1.compute_ms=0; jobs.1.collectives.0.kind=incast",
         "jobs.1.collectives.0.bytes=64 MiB", overrides});
}

Scenario bigIncast(const std::string& overrides) {
    return withCollective(bareScenario({"fabric.link_latency_us=1; fabric.buffer_bytes=16 MB; "
                                        "routing.scheme=ecmp; transport.timeout_us=50 ms",
                                        overrides}),
                          {.kind = CollectiveKind::Incast, .size = kibibytes(256)});
}

std::string refusalOfRun(const Scenario& scenario) {
    return refusalOf([&] { runStudy(scenario); });
}

} // namespace

class FabricEffectsTest : public QObject {
    Q_OBJECT

private slots:
    static void sprayWaitsForAWeakLinkAndAdaptiveRoutingDoesNot() {
        const std::string weak =
            "faults.0.kind=degraded-link; faults.0.at=leaf1-spine2; faults.0.capacity=0.25;";
        VERIFY_NEAR(meanStep(shiftByALeaf(weak)), 4 * shiftTime, 1e-3);
        VERIFY_NEAR(meanStep(shiftByALeaf(weak + "routing.scheme=adaptive")), shiftTime * 32 / 31.25, 1e-3);
        VERIFY_NEAR(meanStep(shiftByALeaf("faults.0.kind=switch-down; faults.0.at=spine5")),
                    shiftTime * 32 / 31, 1e-3);
    }

    static void adaptiveRoutingLosesOneCoreLinkOfAPodsSixtyFour() {
        const Scenario pods = withCollective(
            bareScenario({"fabric.topology=fat-tree; fabric.nics_per_leaf=16; fabric.leaves_per_pod=4",
                          "routing.scheme=adaptive; faults.0.kind=link-down; faults.0.at=spine0-core0"}),
            shiftBy(64));
        VERIFY_NEAR(meanStep(pods), shiftTime * 64 / 63, 1e-3);
    }

    static void adaptiveRoutingOnAnImportedFabricSeesAWeakLinkFurtherOn() {
        const auto importedStep = [](const std::string& overrides, int distance) {
            Scenario scenario = withCollective(
                bareScenario({"routing.scheme=adaptive; faults.0.kind=degraded-link; faults.0.capacity=0.25",
                              overrides}),
                shiftBy(distance));
            scenario.fabric = asImported(scenario.fabric);
            return meanStep(scenario);
        };
        // Each loses three quarters of one link, of a leaf's 32 or 16, a pod's 64, or a NIC's two.
        const std::string pods =
            "fabric.topology=fat-tree; fabric.nics_per_leaf=16; fabric.leaves_per_pod=4;";
        VERIFY_NEAR(importedStep("faults.0.at=leaf1-spine2", 32), shiftTime * 32 / 31.25, 1e-3);
        VERIFY_NEAR(importedStep(pods + "faults.0.at=leaf1-spine2", 64), shiftTime * 16 / 15.25, 1e-3);
        VERIFY_NEAR(importedStep(pods + "faults.0.at=spine0-core0", 64), shiftTime * 64 / 63.25, 1e-3);
        VERIFY_NEAR(importedStep("fabric.planes=2; faults.0.at=gpu0-leaf0", 32), shiftTime / 1.25, 1e-3);
    }

    static void poolsOfLinksQueueAsSingleLinksDo() {
        QVERIFY(holds([] {
            Scenario scenario =
                bareScenario({"runs=1; fabric.gpus=48; fabric.nics_per_leaf=8; fabric.link_latency_us=1",
                              "fabric.buffer_bytes=8 MB; fabric.oversubscription=2; "
                              "transport.timeout_us=1 s; transport.pfc=on; routing.path_skew_us=0"});
            scenario.fabric.topology = anyOf({Topology::LeafSpine, Topology::FatTree});
            scenario.fabric.spines = anyOf({2, 4});
            scenario.transport.protocol = anyOf({Protocol::GoBackN, Protocol::SelectiveRepeat});
            scenario.transport.congestionControl = anyOf({CongestionControl::None, CongestionControl::Dcqcn});
            scenario.jobs[0].collectives = {
                {.kind = anyOf({CollectiveKind::AllToAll, CollectiveKind::Incast, CollectiveKind::Shift}),
                 .size = mebibytes(anyOf({1, 64})),
                 .distance = anyOf({5, 24})}};
            const auto stepOn = [&](std::shared_ptr<const Fabric> fabric) {
                const Experiment experiment(scenario, std::move(fabric));
                return FlowEngine(experiment).simulate(0).jobs.front().noiseFreeStep;
            };
            // Links whose rates differ in the thirteenth digit are not equivalent. Marks fall at
            // random.
            const double singly = stepOn(withoutShape(scenario.fabric, 1, 1e-13));
            RC_ASSERT(isNear(stepOn(withoutShape(scenario.fabric)), singly, 0.15));
            RC_ASSERT(
                isNear(stepOn(std::make_shared<const Fabric>(buildClos(scenario.fabric))), singly, 0.15));
        }));
    }

    static void flowletsAvoidCollisionsOnTheWayUp() {
        VERIFY_NEAR(meanStep(shiftByALeaf("routing.scheme=flowlet")), shiftTime, 1e-3);
        // Paths that are picked anew in each step average out over a job, and hashes do not.
        const std::string scattered = "jobs.0.steps=10000; jobs.0.compute_ms=1; jobs.0.placement=strided; "
                                      "fabric.nics_per_leaf=8; runs=200;";
        const Scenario flowlets = withCollective(bareScenario({scattered + "routing.scheme=flowlet"}),
                                                 {.algorithm = Algorithm::Tree});
        const JobResult job = firstJob(flowlets);
        VERIFY_NEAR(job.jct.stddev(), 100 * job.stepTime.stddev(), 0.15);
        const JobResult hashed = firstJob(with(flowlets, {"routing.scheme=ecmp"}));
        VERIFY_NEAR(hashed.jct.stddev(), 10000 * hashed.stepTime.stddev(), 0.05);
    }

    static void aScheduledFabricPaysForCellsAndGrants() {
        // 16 cells of 256 + 32 bytes for each packet of 4,096.
        VERIFY_NEAR(
            meanStep(shiftByALeaf(
                "routing.scheme=scheduled; routing.cell_header_bytes=32; routing.grant_latency_us=500")),
            shiftTime * 288 / 256 + 500e-6, 1e-3);
    }

    static void onlyGoBackNPaysForReordering() {
        // A skew of one packet: 1 in 2e overtakes. Each costs a round trip of 8 µs and three packets, if
        // none follows on another.
        const std::string skewed = "fabric.link_latency_us=1; routing.path_skew_us=0.08192;";
        const double overtakes = std::exp(-1) / 2;
        const JobResult job = firstJob(shiftByALeaf(skewed + "transport.protocol=go-back-n"));
        VERIFY_NEAR(job.lostPerStep.reordering.count(), 65536 * overtakes * (8e-6 + 3 * 81.92e-9), 0.1);
        VERIFY_NEAR(meanStep(shiftByALeaf(skewed)), shiftTime, 1e-3);
    }

    static void queuePairsNeedEntropy() {
        const std::string hashed = "routing.scheme=ecmp; routing.hash=flow-label;";
        QCOMPARE(meanStep(shiftByALeaf(hashed + "routing.qps=16")), meanStep(shiftByALeaf(hashed)));
        QVERIFY(meanStep(shiftByALeaf(hashed + "routing.qps=16; transport.ip=ipv6")) <
                0.5 * meanStep(shiftByALeaf(hashed)));
    }

    static void pfcHoldsAVictimFlowToTheIncastsPace() {
        const double alone = 0x1p24 / lineRate;
        // Until the buffers are full, it gets more than that eighth.
        const auto paused = runStudy(withVictimFlow(""));
        VERIFY_NEAR(paused->jobs[0].stepTime.mean(), 8 * alone, 0.12);
        QVERIFY(paused->loads->isPaused(*paused->fabric->findLink("leaf0-spine0")));
        QVERIFY(!paused->loads->isPaused(*paused->fabric->findLink("gpu16-leaf2")));
        // With nothing paused it gets the 7/8 of the uplink that gpu0 leaves.
        VERIFY_NEAR(meanStep(withVictimFlow("routing.scheme=scheduled; routing.cell_header_bytes=0")),
                    alone * 8 / 7, 0.02);
        VERIFY_NEAR(meanStep(withVictimFlow("jobs.0.priority=1")), alone, 0.02);

        // DCQCN's first burst pauses it too, and its own rate is cut and comes back only slowly.
        const double dcqcn = meanStep(withVictimFlow("transport.congestion_control=dcqcn"));
        const double window = meanStep(withVictimFlow("transport.congestion_control=window"));
        QVERIFY(alone < window && window < dcqcn && window < 0.4 * paused->jobs[0].stepTime.mean());
    }

    static void anIncastOverflowsOnlyWithoutPfc() {
        // 255 × 256 KiB is 67 MB, four times the buffer.
        const double drain = 255 * 0x1p18 / lineRate;
        const JobResult lossless = firstJob(bigIncast("transport.pfc=on"));
        VERIFY_NEAR(lossless.stepTime.mean(), drain, 0.01);
        QCOMPARE(lossless.stall.formula.value, 0.0);
        VERIFY_NEAR(meanStep(bigIncast("fabric.buffer_bytes=200 MB")), drain, 0.01);

        // Some sender's last packet is dropped, unless its header gets through.
        const JobResult lossy = firstJob(bigIncast(""));
        QVERIFY(lossy.stall.formula.value > 0.999);
        VERIFY_NEAR(lossy.stepTime.mean(), drain + 0.05, 0.01);
        VERIFY_NEAR(meanStep(bigIncast("transport.protocol=trimming")), drain, 0.01);
        QCOMPARE(firstJob(bigIncast("transport.retries=0")).failedRuns.value, 1.0);
        QCOMPARE(meanStep(bigIncast("transport.pfc=on; transport.pfc_xoff_bytes=1 GB")),
                 lossy.stepTime.mean());
    }

    static void oneSlowHostSetsThePace() {
        const std::string computing = "jobs.0.compute_ms=100; faults.0.at=gpu17;";
        const JobResult slow = firstJob(shiftByALeaf(computing + "faults.0.factor=1.3"));
        VERIFY_NEAR(slow.stepTime.mean(), 0.13 + shiftTime, 1e-3);
        VERIFY_NEAR(slow.lostPerStep.faults.count(), 0.03, 1e-3);
        VERIFY_NEAR(meanStep(shiftByALeaf(computing + "faults.0.kind=slow-nic; faults.0.capacity=0.5")),
                    0.1 + 2 * shiftTime, 1e-3);
        // A ring pays the delay in each of its 510 rounds.
        VERIFY_NEAR(
            firstJob(bareScenario({"faults.0.kind=host-delay; faults.0.at=node17; faults.0.delay_us=10"}))
                .lostPerStep.faults.count(),
            510 * 10e-6, 0.03);
    }

    static void aLateProcessCostsItsDelayAndIsNoLoss() {
        const JobResult job =
            firstJob(shiftByALeaf("jobs.0.steps=1e6; runs=300; faults.0.kind=late-process; faults.0.at=gpu3; "
                                  "faults.0.chance=1e-4; faults.0.pause_ms=2 s"));
        VERIFY_NEAR(job.lostPerStep.faults.count(), 1e-4 * 2, 1e-3);
        VERIFY_NEAR(job.jct.stddev(), std::sqrt(100.0) * 2, 0.15);
        QCOMPARE(job.stall.formula.value, 0.0);
        QCOMPARE(job.noticeablySlow.value, 0.0);
    }

    static void aFlapCostsWholeTimeoutsOrFailsTheJob() {
        // 36 flaps an hour on a cable that is always in use. An outage of 2.5 s takes three timeouts of 1 s.
        const std::string flapping =
            "jobs.0.steps=10000; runs=1000; transport.timeout_us=1 s; faults.0.kind=flapping-optic;"
            "faults.0.flaps_per_hour=36; faults.0.outage_ms=2500; faults.0.reroute_ms=500;";
        VERIFY_NEAR(firstJob(shiftByALeaf(flapping + "faults.0.at=gpu0")).lostPerStep.faults.count(),
                    0.01 * shiftTime * 3, 0.01);
        VERIFY_NEAR(
            firstJob(shiftByALeaf(flapping + "faults.0.at=gpu0; transport.retries=2")).failedRuns.value,
            -std::expm1(-0.01 * 10000 * shiftTime), 0.1);
        // Packets that are sprayed into an uplink wait for one timeout. It is routed round by then, and for
        // the other 1.5 s a 32nd of the pace is lost.
        VERIFY_NEAR(firstJob(shiftByALeaf(flapping + "faults.0.at=leaf0-spine0")).lostPerStep.faults.count(),
                    0.01 * shiftTime * (1 + 1.5 / 32), 0.01);
    }

    static void aRandomFaultIsElsewhereInEachRun() {
        // The job has a quarter of the GPUs.
        const JobResult job =
            firstJob(shiftByALeaf("runs=1000; jobs.0.gpus=64; jobs.0.compute_ms=100; faults.0.factor=2"));
        VERIFY_NEAR(job.lostPerStep.faults.count(), 0.1 / 4, 0.15);
        VERIFY_NEAR(job.stepTime.quantile(0.9) - job.stepTime.quantile(0.5), 0.1, 1e-3);
    }

    static void aPartitionNamesTheGpusThatCannotTalk() {
        VERIFY_CONTAINS(refusalOfRun(bareScenario({"faults.0.kind=switch-down; faults.0.at=leaf2"})),
                        "32 GPUs are cut off from the rest: 64-95");
        VERIFY_CONTAINS(
            refusalOfRun(defaultsWith(
                {"fabric.topology=rail-optimized; faults.0.kind=switch-down; faults.0.at=leaf1"})),
            "32 GPUs are cut off from the rest: 1, 9, 17");
        VERIFY_CONTAINS(
            refusalOfRun(bareScenario({"jobs.0.gpu_ids=0,40; faults.0.kind=link-down; faults.0.at=gpu0"})),
            "gpu0 is cut off");
        const Scenario large =
            bareScenario({"fabric.gpus=4096; faults.0.kind=link-down; faults.0.at=gpu777"});
        VERIFY_CONTAINS(refusalOfRun(withCollective(large, {.kind = CollectiveKind::AllToAll})),
                        "gpu777 is cut off");
        // Of 8 leaves with one uplink each, the job needs 2.
        const auto drawn = runStudy(
            bareScenario({"runs=600; fabric.oversubscription=32; jobs.0.gpus=64; faults.0.kind=link-down"}));
        VERIFY_NEAR(drawn->jobs[0].failedRuns.value, 0.25, 0.2);
        VERIFY_CONTAINS(join(drawn->warnings, " "), "cut off");
    }

    static void aFaultWhosePlaceIsGoneIsDormant() {
        const auto result =
            runStudy(bareScenario({"faults.0.at=gpu200; jobs.0.compute_ms=10; fabric.gpus=100"}));
        VERIFY_CONTAINS(join(result->warnings, " "), "has no effect: this fabric has no gpu200");
        QCOMPARE(result->jobs[0].lostPerStep.faults.count(), 0.0);
        VERIFY_CONTAINS(refusalOf([] { defaultsWith({"faults.0.at=leaf3"}); }), "faults.0.at");
    }

    static void railsTalkOnlyThroughARelay() {
        const Scenario rails = withCollective(
            bareScenario({"fabric.topology=rail-only; fabric.gpus=16; fabric.gpus_per_node=8"}), shiftBy(1));
        VERIFY_CONTAINS(refusalOfRun(with(rails, {"jobs.0.gpu_ids=0,14"})), "from gpu0 to gpu14");
        VERIFY_CONTAINS(refusalOfRun(with(rails, {"fabric.pxn=off"})), "PXN");
        // gpu0 and gpu14 both reach rail 6 through gpu6.
        VERIFY_NEAR(meanStep(with(rails, {"jobs.0.gpu_ids=0,14,6"})), shiftTime, 0.01);
    }

    static void nicsPlanesAndDomainsSetARingsPace() {
        const std::string nodes = "fabric.gpus=144; fabric.gpus_per_node=4; fabric.scale_up_gbps=1e8;";
        const double oneNic = 2 * 143.0 / 144 * 0x1p30 / lineRate;
        VERIFY_NEAR(meanStep(bareScenario({nodes + "fabric.nics_per_node=2"})), oneNic / 2, 0.01);
        VERIFY_NEAR(meanStep(bareScenario({nodes + "fabric.planes=2"})), oneNic / 8, 0.01);
        VERIFY_NEAR(
            meanStep(bareScenario({nodes + "fabric.planes=2; faults.0.kind=switch-down; faults.0.at=leaf3"})),
            oneNic / 4, 0.01);
        // NCCL has at most 64 rings for the 72 NICs.
        VERIFY_NEAR(meanStep(bareScenario({nodes + "fabric.scale_up_domain=72"})), oneNic / 64, 0.02);
    }

    static void clusterPresetsHaveTheirPublishedCounts() {
        const auto partsOf = [](const char* name) {
            return takeInventory(buildClos(withPreset({}, findPreset(name)).fabric));
        };
        QCOMPARE(std::pair(partsOf("superpod-h100").leaves, partsOf("superpod-h100").spines),
                 std::pair(8U, 4U));
        QCOMPARE(partsOf("meta-24k").leaves, 8U * 192);
        QCOMPARE(partsOf("alibaba-hpn").leaves, 15U * 8 * 2);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::FabricEffectsTest)
#include "fabric_effects_test.moc"
