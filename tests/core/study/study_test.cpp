#include "core/imports/opened_file.h"
#include "tests/support/checks.h"

#include "core/formats/result_json.h"
#include "core/scenario/json/scenario_json.h"
#include "core/study/analysis/slow_event.h"
#include "core/study/in_parallel.h"
#include "tests/support/scenarios.h"

#include <filesystem>

namespace stallscope::test {
namespace {

/// Two jobs on the even and the odd GPUs of two leaves. Either alone fills the uplinks.
Scenario twoTenants(const Overrides& overrides = {}) {
    const Scenario scenario =
        bareScenario({"fabric.gpus=8", "fabric.nics_per_leaf=4", "fabric.oversubscription=2",
                      "jobs.0.gpu_ids=0,2,4,6", "jobs.0.steps=1000"});
    Scenario both = withCollective(scenario, shiftBy(2, Bytes{50'000'000}));
    both.jobs.push_back(both.jobs[0]);
    both.jobs[1].gpuIds = {1, 3, 5, 7};
    return with(both, overrides);
}

} // namespace

class StudyTest : public QObject {
    Q_OBJECT

private slots:
    static void memoryLimitsOnlyTheThreadsThatNobodyAskedFor() {
        QCOMPARE(threadsFor(64, 131'072), 64);
        QCOMPARE(threadsFor(0, 256), threadsFor(0));
        QCOMPARE(threadsFor(0, 131'072), std::min(8, threadsFor(0)));
    }

    static void twoJobsAtOnceShareTheUplinks() {
        const auto result = runStudy(twoTenants());
        VERIFY_NEAR(result->jobs[0].jct.mean(), 2, 0.01);
        VERIFY_NEAR(result->jobs[1].jct.mean(), 2, 0.01);
        VERIFY_NEAR(result->jobs[0].lostPerStep.otherJobs.count(), 0.001, 0.01);
    }

    static void aJobSpeedsUpWhenItsNeighbourEnds() {
        // 1,000 steps at half speed, then 3,000 alone.
        VERIFY_NEAR(runStudy(twoTenants({"jobs.1.steps=4000"}))->jobs[1].jct.mean(), 2 + 3, 0.01);
    }

    static void aHigherClassIsServedFirst() {
        const auto result = runStudy(twoTenants({"jobs.1.priority=1"}));
        VERIFY_NEAR(result->jobs[1].jct.mean(), 1, 0.01);
        VERIFY_NEAR(result->jobs[0].jct.mean(), 2, 0.02);
    }

    static void weightsDivideALinkAndPlacementIsolates() {
        // 3/4 of the link until its 1,000 steps are done.
        const auto weighted = runStudy(twoTenants({"jobs.0.weight=3"}));
        VERIFY_NEAR(weighted->jobs[0].slowdownAgainstAlone, 4.0 / 3, 0.01);
        const auto apart = runStudy(twoTenants({"fabric.gpus=16; jobs.1.gpu_ids=9,11,13,15"}));
        QCOMPARE(apart->jobs[0].slowdownAgainstAlone, 1.0);
    }

    static void requestsQueueAsPollaczekAndKhinchineSay() {
        // A fixed service of 20 ms at a load of 0.6 waits 0.6 × 20 / (2 × 0.4) = 15 ms.
        const JobResult job =
            firstJob(bareScenario({"jobs.0.workload=inference; jobs.0.steps=5000; jobs.0.compute_ms=19",
                                   "jobs.0.inference.replica_gpus=1; jobs.0.inference.transfer_bytes=50 MB; "
                                   "jobs.0.inference.requests_per_s=30",
                                   "fabric.gpus=2; runs=100"}));
        VERIFY_NEAR(job.stepTime.mean(), 0.035, 0.015);
        VERIFY_NEAR(job.stepTime.quantile(0.3), 0.02, 1e-3);
        QVERIFY(job.jct.empty());
    }

    static void inferenceAndTrainingShareTheLinks() {
        // Requests put a fifth of a NIC's rate on the uplinks for each of two replicas a leaf.
        const Scenario scenario =
            twoTenants({"jobs.1.workload=inference; jobs.1.inference.replica_gpus=1",
                        "jobs.1.inference.transfer_bytes=50 MB; jobs.1.inference.requests_per_s=200",
                        "jobs.1.steps=260"});
        const auto result = runStudy(scenario);
        VERIFY_NEAR(result->jobs[0].slowdownAgainstAlone, 1 / 0.8, 0.01);
        // A transfer is one of three flows on two uplinks.
        VERIFY_NEAR(result->jobs[1].lostPerStep.otherJobs.count(), 0.001 * (1.5 - 1), 0.3);
        QCOMPARE(runStudy(with(scenario, {"jobs.1.priority=1"}))->jobs[1].lostPerStep.otherJobs.count(), 0.0);
    }

    static void aSlowEventHoldsAllOfTrainingAndLittleOfInference() {
        const Overrides late{"jobs.0.steps=1000; jobs.0.compute_ms=10; faults.0.kind=late-process; "
                             "faults.0.at=gpu0; faults.0.chance=0.1"};
        const auto training = runStudy(bareScenario(late));
        const JobResult serving =
            firstJob(with(bareScenario(late), {"jobs.0.workload=inference; jobs.0.inference.replica_gpus=1; "
                                               "jobs.0.inference.requests_per_s=0.01"}));
        VERIFY_NEAR(training->jobs[0].stepTime.quantile(0.99), training->jobs[0].idealStep.count() + 0.1,
                    0.01);
        VERIFY_NEAR(serving.stepTime.quantile(0.99), serving.idealStep.count(), 0.01);
        VERIFY_NEAR(serving.lostPerStep.faults.count(), 0.1 * 0.1 / 256, 0.1);

        // At 20 requests a second and a load of 0.4, a replica takes 10 s / 0.6 to work off 10 s.
        const SlowEvent event(*training, Seconds{10});
        VERIFY_NEAR(event.lateRequests, 20 * 10 / 0.6, 0.25);
        VERIFY_CONTAINS(event.trainingVerdict(), "All 256 GPUs wait 10 s");
    }

    static void threadsDoNotChangeTheNumbers() {
        const Scenario scenario = defaultsWith({"runs=30", "fabric.gpus=100", "jobs.1.placement=random"});
        const std::string alone = resultToJson(*runStudy(scenario, {.threads = 1}));
        QCOMPARE(resultToJson(*runStudy(scenario, {.threads = 5})), alone);
        QVERIFY(resultToJson(*runStudy(with(scenario, {"seed=2"}))) != alone);
    }

    static void aLowerLossRateMeetsASubsetOfTheLosses() {
        const auto lossesAt = [](const std::string& rate) {
            const RoutedPhase routed(defaultsWith({"loss.rate=" + rate}));
            std::vector<StallEvent> events;
            drawStalls(routed.timing().stalls, RoutedPhase::stalls(RandomKey(3)), events);
            return events;
        };
        const std::vector<StallEvent> fewer = lossesAt("1e-4");
        const std::vector<StallEvent> more = lossesAt("2e-4");
        QVERIFY(fewer.size() > 10 && more.size() > fewer.size());
        for (std::size_t at = 0; at < fewer.size(); ++at) {
            QVERIFY(fewer[at].connection == more[at].connection && fewer[at].message == more[at].message);
        }
    }

    static void estimatesComeFirstAndAStopEndsTheStudy() {
        std::stop_source stop;
        int runsSeen = 0;
        const auto onEstimate = [&](const std::shared_ptr<const Result>& estimate) {
            runsSeen = estimate->runs;
            stop.request_stop();
        };
        QVERIFY(!runStudy(defaultsWith({"runs=100000"}), {.onEstimate = onEstimate}, stop.get_token()));
        QVERIFY(runsSeen > 0 && runsSeen < 100000);
    }

    static void everyExampleRuns() {
        int examples = 0;
        for (const auto& file : std::filesystem::directory_iterator(STALLSCOPE_SOURCE_DIR "/scenarios")) {
            const std::string name = file.path().string();
            Scenario scenario = openFile(file.path()).scenario;
            QVERIFY2(!scenario.name.empty() && !scenario.description.empty(), name.c_str());
            scenario.runs = 2;
            const auto result = runStudy(scenario);
            for (const JobResult& job : result->jobs) {
                QVERIFY2(job.meanStep.value >= job.idealStep.count() * 0.99, name.c_str());
            }
            ++examples;
        }
        QVERIFY(examples > 0);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::StudyTest)
#include "study_test.moc"
