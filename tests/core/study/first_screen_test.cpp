#include "tests/support/checks.h"

#include "core/study/analysis/job_description.h"
#include "core/study/analysis/lost_costs.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {

class FirstScreenTest : public QObject {
    Q_OBJECT

private slots:
    static void theStepSplitsIntoComputeCommunicationAndWhatASlowGpuAdds() {
        const auto result =
            runStudy(bareScenario({"fabric.gpus=8; jobs.0.compute_ms=100; faults.0.kind=slow-gpu;"
                                   "faults.0.at=gpu5; faults.0.factor=1.5"}));
        const std::vector<StepPart> parts = splitStep(*result, 0);
        QCOMPARE(parts.size(), 3U);
        QCOMPARE(parts[2].key, "faults");
        VERIFY_NEAR(parts[0].time.count(), 0.1, 1e-3);
        // 14 rounds of 128 MiB.
        VERIFY_NEAR(parts[1].time.count(), 14 * mebibytes(128).asDouble() / lineRate, 1e-3);
        VERIFY_NEAR(parts[2].time.count(), 0.05, 1e-3);
    }

    static void thePartsSumToTheMeanStep() {
        for (const char* settings : {"seed=1", "jobs.0.workload=inference", "jobs.0.workload=model",
                                     "jobs.0.collectives.0.kind=all-to-all; fabric.oversubscription=4"}) {
            const auto result = runStudy(defaultsWith({"runs=10; fabric.gpus=64", settings}));
            Seconds sum{};
            for (const StepPart& part : splitStep(*result, 0)) {
                QVERIFY(part.time > Seconds{});
                sum += part.time;
            }
            VERIFY_NEAR(sum.count(), result->jobs[0].meanStep.value, 1e-6);
        }
    }

    static void oneLineSaysWhatTheJobIs() {
        const auto result =
            runStudy(defaultsWith({"runs=2; fabric.gpus=16; jobs.0.steps=7; jobs.0.compute_ms=5;"
                                   "jobs.0.collectives.0.kind=shift; jobs.0.collectives.0.bytes=1MiB"}));
        QCOMPARE(describeJob(*result, 0),
                 "16 H100 GPUs compute for 5 ms, then run a shift of 1 MiB, 7 times.");
    }

    static void aPickerKeepsItsChoiceWhenOneSettingChanges() {
        for (const Preset& preset : presets()) {
            if (preset.group.key == networkPresets || preset.group.key == workloadPresets) {
                const Scenario edited =
                    with(withPreset({}, preset), {"transport.retries=3; jobs.0.steps=77"});
                QCOMPARE(nearestPreset(edited, preset.group.key, 0).name, preset.name);
            }
        }
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::FirstScreenTest)
#include "first_screen_test.moc"
