#include "tests/support/properties.h"

#include "core/formats/result_json.h"
#include "core/scenario/json/scenario_json.h"
#include "core/study/analysis/explanation.h"
#include "core/study/analysis/slow_event.h"
#include "tests/support/any_scenario.h"
#include "tests/support/scenarios.h"

namespace stallscope::test {
namespace {

/// Null where some GPUs cannot talk, which is the only refusal allowed.
std::shared_ptr<const Result> resultOf(const Scenario& scenario) {
    RC_LOG() << scenarioToJson(scenario);
    std::shared_ptr<const Result> result;
    const std::string refusal = refusalOf([&] { result = runStudy(scenario); });
    RC_ASSERT(refusal.empty() || refusal.find("no path") != std::string::npos);
    return result;
}

bool isValid(const Distribution& times) {
    return std::isfinite(times.mean() + times.stddev() + times.max()) && times.min() >= 0;
}

/// What the plan's messages put on the NICs in a step.
double wireBytesOf(const Scenario& scenario) {
    const Experiment experiment(scenario);
    const JobPlan& plan = experiment.jobs[0].plan;
    double bytes = 0;
    for (std::size_t index = 0; index < plan.phases.size(); ++index) {
        for (const Channel& channel : plan.phases[index].channels) {
            bytes += plan.executionsPerStep()[index] * plan.phases[index].fabricMessages(channel) *
                     onTheWire(channel.message, scenario.transport).bytes;
        }
    }
    return bytes;
}

} // namespace

class InvariantsTest : public QObject {
    Q_OBJECT

private slots:
    static void noResultIsNanAndNoLinkPassesItsCapacity() {
        QVERIFY(holds([] {
            const auto result = resultOf(anyScenario());
            RC_SUCCEED_IF(!result);
            for (std::size_t index = 0; index < result->jobs.size(); ++index) {
                const JobResult& job = result->jobs[index];
                RC_ASSERT(isValid(job.stepTime) && isValid(job.jct) && isValid(job.stallsPerStep));
                const TransferTimes transfers = job.transfers.value_or(TransferTimes{});
                RC_ASSERT(transfers.min.count() <= transfers.max.count());
                RC_ASSERT(job.stall.formula.value >= 0 && job.stall.formula.value <= 1 + 1e-12);
                RC_ASSERT(std::isfinite(job.meanJct.high + job.gpuIdleShare + job.slowdownAgainstAlone +
                                        job.failedRuns.high));
                RC_ASSERT(explain(*result, index).sentence.find("nan") == std::string::npos);
                Seconds parts = job.nonBlockingStep();
                for (const LostTimeCause& cause : lostTimeCauses) {
                    parts += job.lostPerStep.*cause.time;
                }
                RC_ASSERT(job.stepTime.empty() ||
                          std::abs(parts.count() - job.meanStep.value) <= 1e-6 * job.meanStep.value + 1e-12);
            }
            for (const PortLoad& load : result->loads->ports) {
                RC_ASSERT(std::isfinite(load.offered));
                // Jobs that share links are extrapolated from a window.
                RC_ASSERT(load.utilization <= (result->jobs.size() == 1 ? 1.001 : 1.02));
            }
            RC_ASSERT(!resultToJson(*result).empty() &&
                      std::isfinite(SlowEvent(*result, Seconds{0.1}).window));
        }));
    }

    static void bytesAreConserved() {
        QVERIFY(holds([] {
            // Without resending or cells, and without uneven pools, whose loads are a bound.
            Scenario scenario = anyScenario();
            scenario.jobs.resize(1);
            scenario.jobs[0].workload = anyOf({Workload::Collectives, Workload::Model});
            scenario.transport.protocol = Protocol::SelectiveRepeat;
            scenario.routing.scheme = anyUpTo(RoutingScheme::Spray);
            scenario.faults.resize(scenario.routing.picksPaths() ? scenario.faults.size() : 0);
            const auto result = resultOf(scenario);
            RC_SUCCEED_IF(!result);
            RC_SUCCEED_IF(result->jobs[0].partitionedRuns > 0);

            const Fabric& fabric = *result->fabric;
            std::vector<double> surplus(fabric.vertices().size());
            double sent = 0;
            for (LinkId link = 0; link < fabric.links().size(); ++link) {
                const double up = result->loads->of(link, Direction::Up).bytesPerStep;
                const double down = result->loads->of(link, Direction::Down).bytesPerStep;
                surplus[fabric.links()[link].upper] += up - down;
                surplus[fabric.links()[link].lower] -= up - down;
                sent += fabric.links()[link].lower < fabric.gpuCount() ? up : 0;
            }
            RC_ASSERT(isNear(sent, wireBytesOf(scenario), 1e-5));
            for (const double left : std::span(surplus).subspan(fabric.gpuCount())) {
                RC_ASSERT(std::abs(left) <= 1e-5 * sent);
            }
        }));
    }
};

} // namespace stallscope::test

STALLSCOPE_SUITE(stallscope::test::InvariantsTest)
#include "invariants_test.moc"
