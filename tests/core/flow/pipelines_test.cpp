#include "tests/support/checks.h"

#include "core/study/analysis/lost_costs.h"
#include "core/study/analysis/sampled_steps.h"
#include "core/trace/step_trace.h"
#include "tests/support/models.h"

#include "core/diagnosis/diagnosis.h"

namespace stallscope::test {
namespace {

/// Gb/s at which that many bytes take a forward pass's time.
std::string linksThatSend(double bytes) {
    return "fabric.link_gbps=" + std::to_string(bytes * 8 / forwardTime / 1e9);
}

const Segment& segmentCalled(const StepTrace& trace, const std::string& label) {
    return trace.segments.at(std::ranges::find(trace.segments, label, &Segment::label) -
                             trace.segments.begin());
}

} // namespace

class PipelinesTest : public QObject {
    Q_OBJECT

private slots:
    /// In forward passes through one layer. The bubbles are those of arXiv 2104.04473, section 2.2, and of
    /// the DeepSeek-V3 report, table 2, with F = W = 1, B = 2 and F&B = 3.
    static void aScheduleTakesWhatItsPaperSays_data() {
        QTest::addColumn<int>("gpus");
        QTest::addColumn<QString>("settings");
        QTest::addColumn<double>("passes");
        QTest::newRow("1F1B") << 4 << "layers=4 pipeline_parallel=4 microbatches=6" << (6 + 3) * 3.0;
        QTest::newRow("fewer microbatches than stages")
            << 8 << "layers=8 pipeline_parallel=8 microbatches=3" << (3 + 7) * 3.0;
        QTest::newRow("GPipe") << 4 << "layers=4 pipeline_parallel=4 microbatches=6 schedule=gpipe"
                               << (6 + 3) * 3.0;
        QTest::newRow("interleaved") << 4 << "layers=12 pipeline_parallel=4 pipeline_chunks=3 microbatches=8"
                                     << (8 + 3 / 3.0) * 9;
        QTest::newRow("DualPipe") << 8 << "layers=8 pipeline_parallel=8 microbatches=20 schedule=dualpipe"
                                  << 20 * 3.0 + (8 / 2.0 - 1) * (3 + 2 - 3);
        QTest::newRow("a full last stage")
            << 4 << "layers=6 pipeline_parallel=4 last_stage_layers=3 microbatches=5" << 5 * 9 + 3 * 3.0;
        QTest::newRow("recomputation")
            << 4 << "layers=4 pipeline_parallel=4 microbatches=6 recompute=full" << (6 + 3) * 4.0;
    }

    static void aScheduleTakesWhatItsPaperSays() {
        QFETCH(int, gpus);
        QFETCH(QString, settings);
        QFETCH(double, passes);
        const Scenario scenario = plainModel(gpus, settings.toStdString());
        VERIFY_NEAR(meanStep(scenario), passes * forwardTime, 2e-3);
        VERIFY_NEAR(packetsOf(with(scenario, {"jobs.0.model.microbatch=64; jobs.0.model.tflops=" +
                                              std::to_string(*scenario.jobs[0].model.teraflops / 64)}))
                        .stepTime.mean(),
                    passes * forwardTime, 2e-3);
    }

    static void microbatchesTooManyToListTakeAsLong() {
        const Scenario scenario =
            plainModel(16, "layers=64 pipeline_parallel=16 pipeline_chunks=4 microbatches=4096");
        QVERIFY(Experiment(scenario).jobs[0].plan.slotWeight > 10);
        const JobResult job = firstJob(scenario);
        VERIFY_NEAR(job.stepTime.mean(), (4096 + 15 / 4.0) * 12 * forwardTime, 1e-3);
        VERIFY_NEAR(job.training->compute.count(), 4096 * 12 * forwardTime, 1e-3);
    }

    static void everyScheduleDoesEachPassOnceWhateverItsCounts() {
        for (const char* schedule : {"1f1b", "dualpipe", "gpipe"}) {
            for (int variant = 0; variant < 6 * 3 * 14 * 2; ++variant) {
                const int stages = 1 + variant % 6;
                const int microbatches = 1 + variant / 18 % 14;
                Scenario scenario = plainModel(
                    2 * stages, std::string("layers=18 experts=2 expert_parallel=2 schedule=") + schedule);
                ModelSpec& model = scenario.jobs[0].model;
                model.pipelineParallel = stages;
                model.pipelineChunks = 1 + variant / 6 % 3;
                model.microbatches = microbatches;
                model.expertOverlap = variant >= 6 * 3 * 14;
                VERIFY_NEAR(Experiment(scenario).jobs[0].plan.computePerStep().count() * stages,
                            18 * 3 * forwardTime * microbatches, 2e-3);
            }
        }
    }

    /// With 4 layers whose gathering takes 2 forward passes each, the last can begin after 8. Without a
    /// pipeline that is all that the layers before it could hide.
    static void aLayerWaitsForItsOwnWeights() {
        const Scenario scenario = plainModel(2, "layers=4 sharding=zero1 gradient_precision=bf16",
                                             {linksThatSend(layerWeights / 2)});
        const auto trace = traceStep(scenario, 0, {});
        const auto lastForward = std::ranges::max(trace->segments, {}, [](const Segment& segment) {
            return segment.pass && segment.pass->kind == PassKind::Forward ? segment.end[0] : 0;
        });
        VERIFY_NEAR(lastForward.end[0], (4 * 2 + 1) * forwardTime, 2e-3);
        // Each layer's gradients then leave as fast as they come, and the last ones after the backward pass.
        VERIFY_NEAR(meanStep(scenario), (9 + 4 * 2 + 2) * forwardTime, 2e-3);
        VERIFY_NEAR(meanStep(withModel(scenario, "overlap=off")), (8 + 12 + 8) * forwardTime, 2e-3);
    }

    /// A pass has a dispatch and a combine, and each takes half of a forward pass.
    static void pairsOfPassesHideTheirAllToAlls() {
        const Scenario scenario =
            plainModel(2, "layers=1 experts=2 expert_parallel=2 microbatches=50 heads=1 head_size=1",
                       {linksThatSend(plainTokens * 1024 * 2)});
        const auto exposedIn = [](const Scenario& own) {
            return trainingOf(own).traffic.at(0).exposed.count();
        };
        VERIFY_NEAR(exposedIn(scenario), 50 * 2 * forwardTime, 2e-3);
        // Its FFN alone computes for 2 forward passes in a pair. The first and the last pass have no partner.
        VERIFY_NEAR(exposedIn(withModel(scenario, "expert_overlap=on")), 2 * forwardTime, 0.02);
    }

    static void thePartsOfAStepAddUp() {
        const auto result =
            runStudy(presetWith("llama3-405b-long", {"fabric.gpus=2048; runs=2; fabric.oversubscription=2"}));
        const JobResult& job = result->jobs[0];
        Seconds ideal = job.training->compute;
        for (const LostCost& cost : priceParallelism(*result, 0)) {
            ideal += cost.perStep;
        }
        VERIFY_NEAR(ideal.count(), job.nonBlockingStep().count(), 1e-9);
        VERIFY_NEAR((job.training->compute + listTimeLost(*result, 0).total.perStep).count(),
                    job.meanStep.value / job.goodput().value_or(0), 1e-4);
    }

    static void aSlowGpuIsFoundAmongAnyNumberOfPipelines() {
        const Scenario scenario =
            plainModel(400, "layers=4 pipeline_parallel=4 microbatches=10",
                       {"faults.0.kind=slow-gpu; faults.0.at=gpu377; faults.0.factor=2"});
        // Its stage is the last, which works without a gap.
        VERIFY_NEAR(meanStep(scenario), (3 * 3 + 10 * 6) * forwardTime, 2e-3);
        QCOMPARE(firstJob(with(scenario, {"jobs.0.steps=20"})).diagnosis->suspects.at(0).element, "gpu377");
    }

    static void aFullerStageIsNoSuspect() {
        const Scenario scenario =
            plainModel(16, "layers=8 pipeline_parallel=4 last_stage_layers=5 microbatches=8",
                       {"jobs.0.steps=50; jobs.0.compute_jitter=0.01"});
        QVERIFY(firstJob(scenario).diagnosis->suspects.empty());
    }

    /// The packet engine follows every pipeline, and here meets the same jitter.
    static void theSlowestPipelinesStandForAll() {
        const BothResults both = bothOf(plainModel(
            160, "layers=4 pipeline_parallel=4 microbatches=6 hidden=64 ffn=256 microbatch=16 tflops=0.1",
            {"runs=6; jobs.0.compute_jitter=0.1"}));
        VERIFY_NEAR(both.flow->jobs[0].meanStep.value, both.packet->jobs[0].meanStep.value, 0.01);
    }

    /// With one microbatch every send is on the critical path, so each loss costs its timeout and another
    /// send.
    static void lossesAddUpAlongThePipeline() {
        const Scenario scenario =
            plainModel(5, "layers=5 pipeline_parallel=5",
                       {"loss.rate=0.2; transport.timeout_us=1e4; runs=3000; transport.retries=100"});
        const JobResult job = firstJob(scenario);
        VERIFY_NEAR(job.stall.formula.value, 1 - std::pow(0.8, 8), 1e-6);
        VERIFY_NEAR(job.stallsPerStep.mean(), 8 * 0.2 / 0.8, 0.05);
        VERIFY_NEAR(job.lostPerStep.loss.count(), 8 * 0.2 / 0.8 * 0.01, 0.05);
    }

    static void lossesInDataParallelTrafficCostWhatPacketsShow_data() {
        QTest::addColumn<QString>("settings");
        QTest::addColumn<QString>("loss");
        QTest::addRow("over the rounds of PAT") << "tensor_parallel=1 layers=2"
                                                << "loss.rate=1%; fabric.gpus_per_node=1";
        QTest::addRow("in groups side by side") << "tensor_parallel=8 layers=8"
                                                << "loss.rate=1%";
        QTest::addRow("at the ends of buckets") << "tensor_parallel=8 layers=16 overlap=off"
                                                << "loss.per=packet; loss.rate=0.3%";
    }

    static void lossesInDataParallelTrafficCostWhatPacketsShow() {
        QFETCH(QString, settings);
        QFETCH(QString, loss);
        const Scenario cluster =
            with({}, {"fabric.gpus=32; routing.scheme=adaptive; runs=4; jobs.0.steps=2", loss.toStdString()});
        const BothResults both = bothOf(withModel(
            cluster, "hidden=256 ffn=1024 heads=8 vocabulary=1024 sequence=256 " + settings.toStdString()));
        VERIFY_NEAR(both.flow->jobs.front().meanStep.value, both.packet->jobs.front().meanStep.value, 0.25);
    }

    static void theTimelineIsAStaircaseDownWhichAStallSpreads() {
        const Scenario scenario = plainModel(4, "layers=4 pipeline_parallel=4 microbatches=8",
                                             {"loss.rate=1e-9; transport.timeout_us=1e6; runs=4"});
        const auto clean = traceStep(scenario, 0, {});
        for (Rank stage = 0; stage < 4; ++stage) {
            VERIFY_NEAR(segmentCalled(*clean, "forward of microbatch 0").end[stage],
                        (stage + 1) * forwardTime, 2e-3);
            VERIFY_NEAR(segmentCalled(*clean, "backward of microbatch 0").end[stage],
                        (4 + 2 * (4 - stage)) * forwardTime, 2e-3);
        }
        const auto stalled = traceStep(
            scenario, 0, findStep(firstJob(scenario), StepMeasure::Stalls, 1, 1).value_or(StepId{}));
        const LossMark& loss = stalled->lossMarks.at(0);
        std::vector<RankState> states(4);
        std::vector<Rank> culprits(4);
        const auto waitingAfter = [&](double time) {
            findStates(*stalled, loss.time + Seconds{time}, states, culprits);
            return std::ranges::count_if(states, [](RankState state) {
                return state == RankState::WaitingForLoss || state == RankState::Recovering;
            });
        };
        QVERIFY(waitingAfter(1e-4) <= 2);
        QCOMPARE(waitingAfter(0.5), 4);
        QCOMPARE(std::ranges::count(culprits, loss.sender), 4);
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::PipelinesTest)
#include "pipelines_test.moc"
