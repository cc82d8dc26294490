#include "tests/support/checks.h"
#include "tests/support/suites.h"

#include "core/diagnosis/diagnosis.h"
#include "core/review/sweep_figures.h"
#include "core/study/analysis/automatic_choices.h"
#include "core/study/analysis/explanation.h"
#include "core/study/analysis/lost_costs.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {

/// What the sliders and presets alone give.
class DefaultsTest : public QObject {
    Q_OBJECT

private slots:
    static void theOpeningScenarioIsAboutLoss() {
        const auto result = runStudy(defaultsWith({"runs=100"}));
        const JobResult& job = result->jobs[0];
        // Each of 31 edges carries the buffer's 4,096 operations up and down.
        QCOMPARE(job.operationsPerStep / 256, 2.0 * 31 * 4096 / 256);
        QCOMPARE(explain(*result, 0).paceSetter, "Loss recovery");
        QCOMPARE(std::ranges::max(priceTimeLost(*result, 0).parts, {}, &LostCost::money).key, "loss");
        QVERIFY(job.diagnosis->summary.find("Losses stall") < job.diagnosis->summary.find("the hash"));
        QVERIFY(result->loads->offered(result->hotLinks.at(0)) > 1);
    }

    static void aTreeThatStaysOnItsRailsLosesNothing() {
        const JobResult job = firstJob(
            defaultsWith({"runs=2; fabric.topology=rail-only; loss.rate=0; jobs.0.compute_jitter=0"}));
        QVERIFY(std::abs(job.meanStep.value / job.nonBlockingStep().count() - 1) < 1e-4);
    }

    static void theTransportGoesWithTheLoadBalancing() {
        const Scenario adaptive = defaultsWith({"runs=50; routing.scheme=adaptive"});
        QCOMPARE(adaptive.protocol(), Protocol::SelectiveRepeat);
        QCOMPARE(Scenario().protocol(), Protocol::GoBackN);
        QVERIFY(meanStep(adaptive) < meanStep(with(adaptive, {"routing.scheme=ecmp"})));
        QVERIFY(firstJob(with(adaptive, {"transport.protocol=go-back-n"})).lostPerStep.reordering >
                Milliseconds{1});
    }

    static void aWorseFabricNeverLooksBetter_data() {
        QTest::addColumn<QString>("scheme");
        for (const char* scheme : {"ecmp", "adaptive", "scheduled"}) {
            QTest::newRow(scheme) << scheme;
        }
    }

    static void aWorseFabricNeverLooksBetter() {
        QFETCH(QString, scheme);
        const Scenario moe = with(
            withPreset({}, findPreset("mixtral-8x7b")),
            {"runs=4; loss.rate=0; reliability.enabled=off; jobs.0.model.tensor_parallel=8; routing.scheme=" +
             scheme.toStdString()});
        const double baseline = firstJob(with(moe, {"routing.scheme=spray"})).idealStep.count();
        double slowdownBefore = 0;
        for (const char* ratio : {"1", "4", "32"}) {
            const auto result = runStudy(with(moe, {std::string("fabric.oversubscription=") + ratio}));
            const JobResult& job = result->jobs[0];
            const double slowdown =
                sweepFigures()[sweepFigureIndex("slowdown")].measure(*result, job).value().value;
            VERIFY_NEAR(job.nonBlockingStep().count(), baseline, 1e-3);
            VERIFY_NEAR(slowdown, job.meanStep.value / baseline - 1, 0.02);
            VERIFY_NEAR(job.gpuHoursLost().value(), priceTimeLost(*result, 0).total.gpuHours, 0.03);
            QVERIFY(slowdown > std::exchange(slowdownBefore, slowdown));
        }
    }

    static void oversubscriptionIsNamedAsTheCost() {
        const auto result = runStudy(
            defaultsWith({"runs=4; fabric.oversubscription=8; jobs.0.collectives.0.kind=all-to-all"}));
        QCOMPARE(explain(*result, 0).paceSetter, "Oversubscription");
        QCOMPARE(result->jobs[0].diagnosis->suspects.at(0).finding, Finding::Oversubscription);
        QVERIFY(result->jobs[0].diagnosis->summary.find("oversubscribed") <
                result->jobs[0].diagnosis->summary.find("Losses"));
    }

    static void anAlgorithmThatCannotRunIsNamed() {
        const auto result = runStudy(defaultsWith({"runs=1; fabric.gpu_type=a100; library.algorithm=nvls"}));
        VERIFY_CONTAINS(join(result->warnings, " "), "instead of NVLS, because the A100 does not support it");
    }

    static void theGpuSetsWhatIsLeftOnAuto() {
        const Scenario racks = defaultsWith({"fabric.gpu_type=gb300; jobs.0.workload=model"});
        for (const auto& [key, value] : std::map<std::string, double>{{"fabric.gpus_per_node", 4},
                                                                      {"fabric.scale_up_domain", 72},
                                                                      {"fabric.link_gbps", 800},
                                                                      {"fabric.scale_up_gbps", 7200}}) {
            QCOMPARE(std::get<double>(valueInUse(findSetting(key), racks)), value);
        }
        QCOMPARE(with(racks, {"fabric.link_gbps=400; fabric.gpu_type=a100"}).fabric.nicRate().gbps, 400);
    }

    static void metasClusterTrainsLlamaAsInThePaper() {
        // Table 4 of the Llama 3 paper: 16M tokens on 16,384 GPUs at 400 TFLOP/s each. The tolerance is the
        // goal for nine in ten dense runs.
        const std::vector<std::string> presets{"meta-24k", "llama3-405b"};
        const std::vector<std::string> settings{"fabric.gpus=16384", "runs=1"};
        VERIFY_NEAR(
            runStudy(withPresets({}, presets, settings), {.diagnoses = false})->jobs[0].meanStep.value, 6.46,
            0.15);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::DefaultsTest)
#include "defaults_test.moc"
